"""Gradescope's autograder. `packing` writes its zip, and `__main__` runs in its container."""
