"""Solves positions, traces searches, reviews matches and runs studies."""
