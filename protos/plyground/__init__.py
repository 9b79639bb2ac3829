"""The wire contract. Each version is a subpackage of generated stubs."""
