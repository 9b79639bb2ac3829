"""What a leaderboard's figures must not be taken to mean."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from plyground.v1 import results_pb2 as pb
from plyground_server.identity import shown_names

_NAMES_SHOWN = 4  # Of each tier.


def names_of(rows: Sequence[pb.Standing] | Sequence[pb.CrossTableRow]) -> list[str]:
    versions = [(row.agent, row.version) for row in rows]
    return list(map(shown_names(versions).__getitem__, versions))


def notes_on(board: pb.GetLeaderboardResponse) -> Iterator[str]:
    named = list(zip(names_of(board.standings), board.standings, strict=True))
    if any(row.bound for row in board.standings):
        yield "With all of the points or none, a rating is only a bound."
    for name, row in named:
        if row.anchored and row.bound:
            yield (
                f"So the distance from {name} to the rest is unknown. Their intervals compare them "
                "only with each other: to measure from an anchor, choose one that won and lost."
            )
    if board.distinct_matches < board.matches:
        yield (
            f"Only {board.distinct_matches:,} of the {board.matches:,} matches differ. "
            "Repeats do not narrow the intervals."
        )
    if any(row.group > 1 for row in board.standings):
        yield "Groups never met, so ratings can be compared only within one."
    yield from _on_tiers(named)
    if board.circle:
        first, *rest = (named[place][0] for place in board.circle)
        chain = ", which beats ".join([*rest, first])
        yield f"Results run in a circle, which ratings cannot show: {first} beats {chain}."


def _on_tiers(named: list[tuple[str, pb.Standing]]) -> Iterator[str]:
    tiers: defaultdict[int, defaultdict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, row in named:
        if row.group and not row.bound:
            tiers[row.group][row.tier].append(name)
    for group in tiers.values():
        if len(group) > 1:
            parts = "; then ".join(map(_some, group.values()))
            yield f"Every match between these tiers went one way, so gaps are only bounds: {parts}."


def _some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
