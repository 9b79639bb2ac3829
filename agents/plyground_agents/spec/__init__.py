"""Parses the text that names an agent, such as `alphabeta:depth=4`, `mine.py` or `stdio:./bot`."""
