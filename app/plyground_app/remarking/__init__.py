"""Finds signs of a bug in the matches that an agent played, for `run` and `check`."""
