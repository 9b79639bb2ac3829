"""The Python API, which `import plyground` gives. docs/python.md is its manual."""
