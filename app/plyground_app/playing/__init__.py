"""Plays outside a tournament: on another referee, against a person, or a stored match again."""
