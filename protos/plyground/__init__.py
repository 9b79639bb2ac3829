"""Play tournaments and read their results from Python. `plyground.v1` holds the gRPC stubs.

result = plyground.run("connect4", [Mine, "alphabeta:depth=4"], rounds=5)
result.standings
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plyground_app.api.functions import PlygroundError, check, compare, open, run, solve, tree

__all__ = ["PlygroundError", "check", "compare", "open", "run", "solve", "tree"]


def __getattr__(name: str) -> Any:
    """Import the application on first use, since every agent imports this package for its stubs."""
    if name not in __all__:
        raise AttributeError(f"module 'plyground' has no attribute {name!r}")
    from plyground_app.api import functions

    return getattr(functions, name)


def __dir__() -> list[str]:
    return __all__
