"""A Swiss tournament: in each round, agents with similar points meet."""

import random
from collections.abc import Iterator, Mapping, Sequence

from plyground_server.records import ChosenGroup, Progress, StoredResult
from plyground_server.schedule.chosen import ChosenSchedule
from plyground_server.schedule.swiss_table import SwissTable, most_rounds

_BYE = 0  # Stands in for the opponent of the agent that has a bye. No version has this id.
_NEAREST = 40  # A large field is first matched only among so many neighbours in the ranking.

Group = tuple[int, ...]


class Swiss(ChosenSchedule):
    def __init__(self, rounds: int, seats: int, seed: int) -> None:
        super().__init__(seats)
        self._rounds, self._seed = rounds, seed
        self._table = SwissTable(seats)

    def restore(self, progress: Progress) -> None:
        # Sorted by name, so that the pairings depend neither on ids nor on the order of entry.
        self._entrants = {version.id: version for version in sorted(progress.entrants, key=str)}
        self._rounds = min(self._rounds, most_rounds(len(self._entrants), self._seats))
        super().restore(progress)

    def count(self) -> int:
        each_round = len(self._active) // self._seats * self._seats
        return super().count() + each_round * (self._rounds - self._table.last_round)

    def _add(self, group: ChosenGroup) -> None:
        super()._add(group)
        self._table.add_group(group.round, group.lineup)

    def _note(self, result: StoredResult) -> None:
        self._table.add_match(result.fixture.round, result.fixture.lineup, result.outcome.places)

    def _advance(self) -> None:
        table = self._table
        if self._waiting or len(self._active) < self._seats:
            return
        retired = {id for id, version in self._entrants.items() if version not in self._active}
        while (round := table.last_round + 1) <= self._rounds:
            if round > 1 and not all(tie.is_over for tie in table.ties(round - 1, retired)):
                return
            for lineup in self._groups(round, retired):
                self._choose(ChosenGroup(round, tuple(self._entrants[id] for id in lineup)))

    def _groups(self, round: int, retired: set[int]) -> list[Group]:
        """The round's groups, the highest first, and then any byes."""
        rows, rng = self._table.rows(retired), random.Random(self._seed + round)
        ranked = [id for id in self._entrants if id not in retired]
        rng.shuffle(ranked)  # Lots decide among equals.
        ranked.sort(key=rows.__getitem__, reverse=True)
        if self._seats > 2:
            return _tables(ranked, self._seats, self._table)
        costs = _Costs(ranked, {id: rows[id].points for id in ranked}, self._table)
        if 2 * self._rounds > len(self._entrants) + 1 and not retired:
            pairs = self._best_of_a_round_robin(costs)
        else:
            pairs = _matching(costs)
        groups = [tuple(sorted(set(pair) - {_BYE}, key=costs.rank.__getitem__)) for pair in pairs]
        paired = {id for group in groups for id in group}
        groups += [(id,) for id in ranked if id not in paired]  # Only after withdrawals.
        return sorted(groups, key=lambda group: (-len(group), costs.rank[group[0]]))

    def _best_of_a_round_robin(self, costs: "_Costs") -> list[Group]:
        """With more rounds than half the field, a free matching could leave a later round none.

        The rounds of a round robin never do, so the best of those that are left is taken.
        """
        circle = random.Random(self._seed).sample(list(self._entrants), len(self._entrants))
        rounds = _round_robin(circle + [_BYE] * (len(circle) % 2))
        left = [pairs for pairs in rounds if all(costs.allows(*pair) for pair in pairs)]
        if not left:
            return _matching(costs)
        return min(left, key=lambda pairs: sum(costs.of(*pair) for pair in pairs))


class _Costs:
    """How bad each pair is: by its difference in points, and then by its distance in rank."""

    def __init__(self, ranked: list[int], points: Mapping[int, float], table: SwissTable) -> None:
        self.players = ranked + [_BYE] * (len(ranked) % 2)
        self.rank = {id: rank for rank, id in enumerate(self.players)}
        self._points, self._table = points, table
        self._fewest_byes = min(table.byes[id] for id in ranked)

    def allows(self, one: int, other: int) -> bool:
        if _BYE in (one, other):
            return self._table.byes[one or other] == self._fewest_byes
        return other not in self._table.met[one]

    def of(self, one: int, other: int) -> int:
        """A bye goes as low in the ranking as it can, whatever that costs the other pairs."""
        size, distance = len(self.players), abs(self.rank[one] - self.rank[other])
        if _BYE in (one, other):
            return distance * size**3 * 200**2
        half_points = round(2 * (self._points[one] - self._points[other]))
        return half_points**2 * size**2 + distance


def _matching(costs: _Costs) -> list[Group]:
    """The cheapest pairs among those that leave the fewest out."""
    import rustworkx

    players, pairs = costs.players, set[tuple[int, int]]()
    for reach in (_NEAREST, len(players)):
        graph = rustworkx.PyGraph[int, int]()
        graph.add_nodes_from(players)
        edges = [
            (i, j, costs.of(players[i], players[j]))
            for j in range(len(players))
            for i in range(0 if players[j] == _BYE else max(0, j - reach), j)
            if costs.allows(players[i], players[j])
        ]
        dearest = max((cost for _, _, cost in edges), default=0)
        graph.add_edges_from([(i, j, dearest + 1 - cost) for i, j, cost in edges])
        pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
        if 2 * len(pairs) == len(players):
            break
    return [(players[i], players[j]) for i, j in pairs]


def _round_robin(circle: list[int]) -> Iterator[list[Group]]:
    """The rounds of the circle method: one player stays, and the others move round."""
    fixed, *moving = circle
    for turn in range(len(moving)):
        order = [fixed, *moving[turn:], *moving[:turn]]
        yield [(order[i], order[-1 - i]) for i in range(len(order) // 2)]


def _tables(ranked: Sequence[int], seats: int, table: SwissTable) -> list[Group]:
    """Groups of more than two, filled from the top with the nearest that have met the fewest."""
    from_the_bottom = ranked[::-1]
    byes = sorted(from_the_bottom, key=table.byes.__getitem__)[: len(ranked) % seats]
    left, groups = [id for id in ranked if id not in byes], []
    while left:
        group = [left.pop(0)]
        while len(group) < seats:
            group.append(min(left, key=lambda id: len(table.met[id].intersection(group))))
            left.remove(group[-1])
        groups.append(tuple(group))
    return groups + [(id,) for id in byes]
