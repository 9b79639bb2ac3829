"""The adapters that are named by a word. Each is an ordinary adapter file.

A file is stored with each version that it wraps, so keep the names that it imports working.
"""
