"""Turns results into Elo."""
