"""Lets programs that do not speak gRPC play as agents."""
