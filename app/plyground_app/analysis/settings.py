"""The settings that `solve` and `tree` share."""

from plyground_common.settings import Settings, setting


class PositionSettings(Settings):
    """Where in a game to start, and how to search from there."""

    moves: str | None = setting(None, 'Start after these, like "4 4 3".', "TEXT")
    position: str | None = setting(None, "Start from this state.", "TEXT")
    searcher: str | None = setting(
        None,
        "A built-in agent, with any limit, like minimax:depth=4.",
        "SEARCH",
        flags=("--with",),
        shown_default="alphabeta, or maxn",
    )
    order: str = setting("given", "Of moves: given, evaluation, best, worst or shuffled.", "ORDER")
    symmetry: bool = setting(False, "Merge moves that lead to symmetric positions.")
    seed: str = setting("0", "For the shuffled order.", "TEXT")
