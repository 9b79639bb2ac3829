"""The settings of `solve`, `tree`, `review` and `study`."""

import zlib
from pathlib import Path

from plyground_app.hosting.settings import SandboxSettings
from plyground_app.reading.settings import SourceSettings
from plyground_common.errors import SpecError
from plyground_common.options import parse_duration
from plyground_common.settings import Settings, same_as, setting

SOLVE_SECONDS = 7.0  # With grading, a review of Connect Four then takes about 10 seconds at most.

_GAME_FLAGS = ("--game", "-g")


class PositionSettings(SandboxSettings):
    """Where in a game to start, and how to search from there."""

    moves: str | None = setting(None, 'Start after these moves, like "4 4 3".', "TEXT")
    position: str | None = setting(None, "Start from this state.", "TEXT")
    searcher: str | None = setting(
        None,
        "A built-in search, like minimax:depth=4, or your agent, like mine.py.",
        "SEARCH",
        flags=("--with",),
        shown_default="alphabeta, or maxn",
    )
    order: str = setting(
        "given", "Move order: given, evaluation, best, worst or shuffled.", "ORDER"
    )
    symmetry: bool = setting(False, "Merge moves that lead to symmetric positions.")
    seed: str = setting("0", "The seed of the shuffled order.", "TEXT")


class TreeSettings(PositionSettings):
    depth: int | None = setting(
        None, "Plies to search.", "N", shown_default="to the end", ge=1, le=100
    )


class ReviewSettings(SourceSettings):
    agent: str = setting(
        "", "Only the matches of NAME, or of NAME@VERSION.", "NAME", flags=("--agent", "-a")
    )
    searcher: str | None = same_as(
        PositionSettings,
        "searcher",
        help="The search that grades the moves, like engine:time=1s.",
        shown_default="by game",
    )
    solve_time: float = setting(
        SOLVE_SECONDS,
        "How long the engine may take to prove a match's turning point.",
        "TIME",
        parse=parse_duration,
        shown_default=f"{SOLVE_SECONDS:g}s",
        ge=0,
    )


class StudySettings(Settings):
    plot: Path | None = setting(None, "Also draw a chart.", "FILE.svg")

    def check(self) -> None:
        if self.plot and self.plot.suffix.lower() != ".svg":
            raise SpecError(f"A plot is SVG: name it {self.plot.stem}.svg.")


class StatesSettings(StudySettings):
    game: str = setting("tictactoe", "See `plyground games`.", "GAME", flags=_GAME_FLAGS)
    depth: int = setting(30, "Moves to count, including chance's.", "N", ge=0, le=1000)


class SuboptimalSettings(StudySettings):
    game: str = same_as(StatesSettings, "game")
    epsilon: list[float] = setting(
        [0, 0.25, 0.5, 1], "How often the opponent errs.", "P…", shown_default="0 0.25 0.5 1"
    )
    matches: int = setting(200, "Matches for each figure; 0 for none.", "N", ge=0, le=100_000)
    seed: str = setting("study", "The seed of the matches.", "TEXT")


class RandomTreeSettings(StudySettings):
    branching: int = setting(4, "Moves at each node.", "N", ge=1, le=100)
    depth: int = setting(6, "Plies in each tree.", "N", ge=1, le=50)
    trees: int = setting(5, "Random trees to average over.", "N", ge=1, le=10_000)
    seed: str = setting("0", "The seed of the trees.", "TEXT")

    @property
    def seed_number(self) -> int:
        """A numeric seed is used as it is, so that the first tree is `random-tree:seed=N`."""
        is_number = self.seed.isdecimal() and len(self.seed) < 10
        return int(self.seed) if is_number else zlib.crc32(self.seed.encode())


class OrderingSettings(RandomTreeSettings):
    game: str | None = setting(None, "A game, in place of random trees.", "GAME", flags=_GAME_FLAGS)


class UtilitiesSettings(RandomTreeSettings):
    k: list[int] = setting(
        [5, 20, 50], "How far from exactly opposed or equal.", "N…", shown_default="5 20 50"
    )
    depth: int = same_as(RandomTreeSettings, "depth", default=4)
    trees: int = same_as(RandomTreeSettings, "trees", default=50)
    bounded: bool = setting(False, "Tell the search the highest utility.")

    def check(self) -> None:
        super().check()
        if not all(0 <= k <= 10**6 for k in self.k):
            raise SpecError("k must be from 0 to 1,000,000.")
