"""The one model of results: frozen dataclasses whose fields are also the keys in JSON.

This package is quick to import: it needs no SQLAlchemy, protobuf, NumPy or pydantic.
"""
