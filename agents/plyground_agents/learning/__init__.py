"""Evaluations that are learned, or set by hand: their files, and two ways of making them."""
