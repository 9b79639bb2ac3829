"""The web pages and the JSON API."""

__all__: list[str] = []
