"""Limits what a command may touch, on Linux, with no root and no namespaces.

Landlock decides which files it may open, a seccomp filter which system calls it may make, and a
supervisor outside answers the calls that a filter cannot judge. Start with `sandbox.py`.
Where there is no Landlock, root can give each sandbox a user instead: see `users.py`.
"""
