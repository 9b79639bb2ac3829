"""A knockout: each tie begins as soon as its entrants are known."""

from plyground_server.records import ChosenGroup, Progress, StoredResult
from plyground_server.schedule.bracket import Bracket
from plyground_server.schedule.chosen import ChosenSchedule


class Knockout(ChosenSchedule):
    def __init__(self, rounds: int, seats: int) -> None:
        super().__init__(seats)
        self._rounds = rounds
        self._chosen: set[tuple[int, frozenset[int]]] = set()

    def restore(self, progress: Progress) -> None:
        self._entrants = {version.id: version for version in progress.entrants}
        self._bracket = Bracket(list(self._entrants), self._seats, self._rounds)
        super().restore(progress)

    def count(self) -> int:
        return super().count() + self._bracket.ties_to_come() * self._rounds * self._seats

    def _add(self, group: ChosenGroup) -> None:
        super()._add(group)
        self._chosen.add((group.round, frozenset(group.lineup)))

    def _note(self, result: StoredResult) -> None:
        self._bracket.add_match(result.fixture.round, result.fixture.lineup, result.outcome.places)

    def _advance(self) -> None:
        self._bracket.settle({id for id, v in self._entrants.items() if v not in self._active})
        for round, entrants in self._bracket.rotations(only_undecided=True):
            if (round, frozenset(entrants)) not in self._chosen:
                order = entrants if round % 2 else entrants[::-1]  # Varies who follows whom.
                self._choose(ChosenGroup(round, tuple(self._entrants[id] for id in order)))
