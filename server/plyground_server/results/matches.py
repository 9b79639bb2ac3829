"""Matches, finished or in play, and their logs."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from plyground_common.documents import Document, Table, as_html
from plyground_common.wording import brief, count, printable, quoted
from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_games.move_lists import positions_along
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result
from plyground_server.identity import Version

Seat = Literal["first", "second"]
SEAT_NAMES: Mapping[Mover, Seat] = {Mover.FIRST: "first", Mover.SECOND: "second"}

CSV_COLUMNS = [
    *("id", "tournament", "round", "game", "first", "first_version", "second", "second_version"),
    *("result", "score", "reason", "detail", "first_utility", "second_utility"),
    *("opening_plies", "moves"),
]
# A spreadsheet may take 1-0 for a date, so CSV also gives the first seat's score.
_CSV_SCORES = {Result.FIRST_WINS: 1, Result.SECOND_WINS: 0, Result.DRAW: 0.5}
_ROWS_IN_A_NOTEBOOK = 50


@dataclass(frozen=True, slots=True)
class MoveDetail:
    """Who made a move, how long it took, and what the agent reported of its search."""

    seat: Seat | None
    """None for chance."""
    seconds: float = 0.0
    value: float | None = None
    """The utility that the agent expected."""
    depth: int = 0
    nodes: int = 0
    cut_short: bool = False
    """Whether the clock stopped the search."""


@dataclass(frozen=True, slots=True)
class Usage:
    """What one seat used in a match. None stands for a figure that was not measured."""

    seconds: float = 0.0
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class Match:
    """One match. While it is in play, its result, reason and utilities are None."""

    id: int
    tournament: int
    round: int
    game: str
    first: str
    """The agent in the first seat."""
    first_version: str
    second: str
    second_version: str
    result: Result | None
    reason: Reason | None
    detail: str
    """The referee's account of a forfeit."""
    utilities: tuple[float, float] | None
    opening_plies: int
    usage: tuple[Usage, Usage]
    moves: list[str]
    """The opening and chance included."""
    first_id: int
    """The `version_id` of the first seat's standing."""
    second_id: int
    first_name: str
    """The agent, with @VERSION if it has several versions in the tournament."""
    second_name: str
    move_details: list[MoveDetail]
    """One for each of `moves`."""

    @classmethod
    def from_play(
        cls,
        game: str,
        first: Version,
        second: Version,
        moves: Sequence[PlayedMove],
        outcome: Outcome | None,
        *,
        id: int = 0,
        tournament: int = 0,
        round: int = 0,
        opening_plies: int = 0,
        usage: tuple[Usage, Usage] = (Usage(), Usage()),
        names: tuple[str, str] | None = None,
    ) -> Self:
        """Describe a match from the records of the match state machine."""
        first_name, second_name = names or (first.agent, second.agent)
        return cls(
            id=id,
            tournament=tournament,
            round=round,
            game=game,
            first=first.agent,
            first_version=first.label,
            second=second.agent,
            second_version=second.label,
            result=outcome.result if outcome else None,
            reason=outcome.reason if outcome else None,
            detail=outcome.detail if outcome else "",
            utilities=outcome.utilities if outcome else None,
            opening_plies=opening_plies,
            usage=usage,
            moves=[move.text for move in moves],
            first_id=first.id,
            second_id=second.id,
            first_name=first_name,
            second_name=second_name,
            move_details=[
                MoveDetail(SEAT_NAMES.get(move.mover), move.seconds, *move.report or ())
                for move in moves
            ],
        )

    @property
    def title(self) -> str:
        return f"Match {self.id}: {self.first_name} (first) against {self.second_name} (second)"

    @property
    def ending(self) -> str:
        return f"{self.result} ({self.reason})" if self.result else "in play"

    def name_in(self, seat: Seat) -> str:
        return self.first_name if seat == "first" else self.second_name

    def summary(self) -> dict[str, Any]:
        """The match as plain data without `move_details`, which would swamp a list of matches."""
        record = {name: getattr(self, name) for name in _SUMMARY_KEYS}
        record["usage"] = [{key: getattr(used, key) for key in _USAGE_KEYS} for used in self.usage]
        return record

    def csv_row(self) -> dict[str, Any]:
        """The values of `CSV_COLUMNS`, among others."""
        first_utility, second_utility = self.utilities or (None, None)
        return self.summary() | {
            "score": _CSV_SCORES.get(self.result) if self.result else None,
            "first_utility": first_utility,
            "second_utility": second_utility,
        }

    def boards(self) -> list[str]:
        """The start and the position after each move, as the first seat sees them.

        A board is empty where the rules on this machine are missing or cannot follow the match.
        """
        boards = []
        with contextlib.suppress(SpecError, IllegalMove):
            game = load_game(self.game)
            for position in positions_along(game, self.moves):
                boards.append(game.view(position, Mover.FIRST))
        return boards + [""] * (len(self.moves) + 1 - len(boards))

    def __repr__(self) -> str:
        moves = count(len(self.moves), "move")
        return f"<{self.title}, {brief(self.game)}, {self.ending}, {moves}>"

    def _repr_html_(self) -> str:
        from plyground_games.pictures import match_html

        title = f"{self.title}, {self.ending}. {self.detail}".rstrip()
        try:
            return match_html(load_game(self.game), self.moves, title)
        except (SpecError, IllegalMove):  # The game's rules are not on this machine, or differ.
            return as_html([title, f"Moves: {' '.join(self.moves) or 'none'}"])


_SUMMARY_KEYS = [field.name for field in fields(Match) if field.name != "move_details"]
_USAGE_KEYS = [field.name for field in fields(Usage)]


class Matches(list[Match]):
    """A list of matches that a notebook shows as a table."""

    def __repr__(self) -> str:
        return f"<{count(len(self), 'match', 'matches')}>"

    def _repr_html_(self) -> str:
        document = list(matches_document(self[:_ROWS_IN_A_NOTEBOOK]))
        if len(self) > _ROWS_IN_A_NOTEBOOK:
            document.append(f"These are the first {_ROWS_IN_A_NOTEBOOK} of {len(self):,} matches.")
        return as_html(document)


def matches_document(matches: Iterable[Match]) -> Document:
    headings = [">Id", ">Round", "First", "Second", "Result", "Reason", ">Moves"]
    rows = [
        (m.id, m.round, m.first_name, m.second_name, m.result, m.reason, len(m.moves))
        for m in matches
    ]
    yield Table(headings, rows) if rows else "No match has finished yet."


@dataclass(frozen=True)
class LiveMatch:
    """A match in play, as a spectator may see it: without search reports or hidden moves."""

    match: Match
    plies: int
    """The moves made so far, whether or not they are shown."""
    thinking_seconds: float = 0.0
    """Since the mover was asked."""


@dataclass(frozen=True)
class SeatLog:
    """What one agent printed and raised in a match. The text may hold terminal escapes."""

    seat: Seat
    output: str
    traceback: str

    def __repr__(self) -> str:
        texts = {"printed": self.output, "failed": self.traceback}
        parts = [quoted(f"The {self.seat} seat {verb}:", t) for verb, t in texts.items() if t]
        return printable("\n".join(parts))
