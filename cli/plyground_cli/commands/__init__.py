"""The commands, grouped as `plyground --help` lists them. Each parses, calls and prints."""
