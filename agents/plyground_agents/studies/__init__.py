"""Experiments on the searches. Each returns rows of figures."""
