"""Looks into the searches that the agents play with: solves positions, and traces trees."""
