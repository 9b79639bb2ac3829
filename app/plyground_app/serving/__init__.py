"""Runs a referee that stays, and examines what teams upload to it."""
