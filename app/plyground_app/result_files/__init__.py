"""Reads files of results for `rate`, and writes them for `export`."""
