"""The pages and the JSON API, and the pictures that the command line draws too."""

__all__: list[str] = []
