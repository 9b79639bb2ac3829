"""The `plyground` command. Each command's module imports what is heavy only when it runs."""

__all__: list[str] = []
