"""A knockout's bracket, which follows from its seeds and results. Versions are given by id."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from plyground_server.schedule.ties import Score, Tie

TIE_BREAKS = 3  # Further rotations for a level tie, one at a time. Then the better seed goes on.


def fits(agents: int, seats: int) -> bool:
    """Whether a field fills its ties. Each puts out all of its entrants but one."""
    return agents >= seats and (agents - 1) % (seats - 1) == 0


def count_ties(agents: int, seats: int) -> int:
    return (agents - 1) // (seats - 1)


@dataclass
class _Node:
    stage: int  # From 0.
    entrants: list[int]  # 0 for one that is not yet known.
    feeders: list["_Node"] = field(default_factory=list)
    winner: int = 0
    note: str = ""
    rotations_due: int = 0


class Bracket:
    """The best seeds get any byes, and meet each other as late as they can."""

    def __init__(self, seeds: Sequence[int], seats: int, rounds: int) -> None:
        self._seats, self._rounds = seats, rounds
        self._seed_of = {id: seed for seed, id in enumerate(seeds)}
        self._scores: defaultdict[tuple[int, frozenset[int]], Score] = defaultdict(Score)
        ties = 1
        while ties * seats < len(seeds):
            ties *= seats
        played = (len(seeds) - ties) // (seats - 1)
        byes, rest = seeds[: ties - played], seeds[ties - played :]
        nodes = [_Node(0, [id], winner=id, note="bye") for id in byes]
        nodes += [_Node(0, [rest[i] for i in tie]) for tie in _snake(played, seats)]
        self._nodes = list(nodes)
        while len(nodes) > 1:
            stage, groups = nodes[0].stage + 1, _snake(len(nodes) // seats, seats)
            nodes = [_Node(stage, [0] * seats, [nodes[i] for i in tie]) for tie in groups]
            self._nodes += nodes
        (self._final,) = nodes
        self._open = [node for node in self._nodes if not node.winner]

    def add_match(self, round: int, lineup: Sequence[int], places: Sequence[int]) -> None:
        self._scores[round, frozenset(lineup)].add(lineup, places)

    def settle(self, retired: Collection[int]) -> None:
        """Send on the winner of each tie that is decided."""
        for node in self._open:
            node.entrants = [feeder.winner for feeder in node.feeders] or node.entrants
            if all(node.entrants):
                self._decide(node, retired)
        self._open = [node for node in self._open if not node.winner]

    def rotations(self, *, only_undecided: bool = False) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The round and the entrants of each rotation that a tie has called for, played or not."""
        for node in self._open if only_undecided else self._nodes:
            for round in self._rounds_of(node)[: node.rotations_due]:
                yield round, tuple(node.entrants)

    def ties_to_come(self) -> int:
        return sum(not node.rotations_due for node in self._open)

    def stages(self) -> list[list[Tie]]:
        """Each stage's ties from top to bottom, so that a tie's feeders are neighbours."""
        levels = [[self._final]]
        while levels[0][0].feeders:
            levels.insert(0, [feeder for node in levels[0] for feeder in node.feeders])
        return [list(map(self._tie, level)) for level in levels]

    def _rounds_of(self, node: _Node) -> range:
        """Each rotation of a stage has a round of its own, and so an opening of its own."""
        each = self._rounds + TIE_BREAKS
        return range(node.stage * each + 1, (node.stage + 1) * each + 1)

    def _played(self, node: _Node) -> list[Score]:
        rounds = self._rounds_of(node)[: node.rotations_due]
        return [self._scores.get((round, frozenset(node.entrants)), Score()) for round in rounds]

    def _points(self, node: _Node) -> dict[int, float]:
        played = self._played(node)
        return {id: round(sum(s.points.get(id, 0.0) for s in played), 6) for id in node.entrants}

    def _decide(self, node: _Node, retired: Collection[int]) -> None:
        node.rotations_due = max(node.rotations_due, self._rounds)
        while all(score.matches == self._seats for score in self._played(node)):
            points = self._points(node)
            leaders = [id for id in points if points[id] == max(points.values())]
            if len(leaders) == 1 or node.rotations_due == self._rounds + TIE_BREAKS:
                node.winner = min(leaders, key=self._seed_of.__getitem__)
                if node.rotations_due > self._rounds:
                    node.note = "tie-break" if len(leaders) == 1 else "seeding"
                return
            node.rotations_due += 1
        if any(id in retired for id in node.entrants):
            points = self._points(node)
            node.winner = min(
                points, key=lambda id: (id in retired, -points[id], self._seed_of[id])
            )
            node.note = "walkover"

    def _tie(self, node: _Node) -> Tie:
        points, matches = self._points(node), sum(score.matches for score in self._played(node))
        scores = [float(points[id]) for id in node.entrants]
        return Tie(node.entrants, scores, matches, bool(node.winner), node.winner, node.note)


def _snake(ties: int, seats: int) -> list[list[int]]:
    """Deal ranks from 0 into ties, forwards and then backwards, so the best meets the worst."""
    return [
        [deal * ties + (ties - 1 - tie if deal % 2 else tie) for deal in range(seats)]
        for tie in range(ties)
    ]
