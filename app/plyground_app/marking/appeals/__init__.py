"""Decides appeals against a class's marks, and keeps the record of them."""
