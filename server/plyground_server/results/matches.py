"""Matches, finished or in play, and their logs."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Self, get_args

from plyground_common.documents import as_html
from plyground_common.wording import brief, count, listed, ordinal, printable, quoted
from plyground_games import IllegalMove, Mover, SpecError, load_game
from plyground_games.move_lists import join_moves, positions_along
from plyground_games.outcomes import Outcome, PlayedMove, Reason, Result, SeatOutcome
from plyground_games.seats import ALL_SEATS
from plyground_server.identity import Version, versions_named

Seat = Literal["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
SEAT_NAMES: Mapping[Mover, Seat] = dict(zip(ALL_SEATS, get_args(Seat), strict=True))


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
class SeatResult:
    """One seat of a match. While the match is in play, the fields on its ending are None."""

    agent: str
    utility: float | None
    place: int | None
    """From 1. Equals share the higher place, but a seat that forfeited or resigned has the last."""
    reason: Reason | None
    """`rules` or `move_limit`, unless this seat forfeited or resigned."""
    left_at: int | None
    """How many moves had been made when it did. Its later moves were played for it."""
    version: str
    version_id: int
    """That of the agent's standing."""
    name: str
    """The agent, with @VERSION if it has several versions in the tournament."""
    outcome: Literal["won", "drawn", "lost"] | None
    """A seat won if it is alone in first place, and drew if it shares that place."""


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
    """That of the first seat that did not play to the end, if any did not."""
    detail: str
    """The referee's account of a forfeit."""
    utilities: tuple[float, ...] | None
    opening_plies: int
    usage: tuple[Usage, ...]
    moves: list[str]
    """The opening and chance included. Moves made at once are in the order of their seats."""
    first_id: int
    """The `version_id` of the first seat's standing."""
    second_id: int
    first_name: str
    """The agent, with @VERSION if it has several versions in the tournament."""
    second_name: str
    seats: list[SeatResult]
    move_details: list[MoveDetail]
    """One for each of `moves`."""

    @classmethod
    def from_play(
        cls,
        game: str,
        seated: Sequence[Version],
        moves: Sequence[PlayedMove],
        outcome: Outcome | None,
        *,
        id: int = 0,
        tournament: int = 0,
        round: int = 0,
        opening_plies: int = 0,
        usage: Sequence[Usage] = (),
        names: Sequence[str] = (),
    ) -> Self:
        """Describe a match from the records of the match state machine."""
        endings = outcome.seats if outcome else [(None, None, None, None)] * len(seated)
        names = names or [version.agent for version in seated]
        words = [outcome.ending_for(seat) if outcome else None for seat in ALL_SEATS[: len(seated)]]
        seats = [
            SeatResult(version.agent, *ending, version.label, version.id, name, word)
            for version, ending, name, word in zip(seated, endings, names, words, strict=True)
        ]
        return cls(
            id=id,
            tournament=tournament,
            round=round,
            game=game,
            result=outcome.result if outcome else None,
            reason=outcome.reason if outcome else None,
            detail=outcome.detail if outcome else "",
            utilities=outcome.utilities if outcome else None,
            opening_plies=opening_plies,
            usage=tuple(usage) or (Usage(),) * len(seated),
            moves=[move.text for move in moves],
            move_details=[
                MoveDetail(SEAT_NAMES.get(move.mover), move.seconds, *move.report or ())
                for move in moves
            ],
            **_seat_fields(seats),
        )

    def with_seats(self, seats: list[SeatResult]) -> Self:
        return replace(self, **_seat_fields(seats))

    @property
    def title(self) -> str:
        first, *others = (f"{s.name} ({Mover(i).word})" for i, s in enumerate(self.seats))
        return f"Match {self.id}: {first} against {listed(others)}"

    @property
    def result_text(self) -> str:
        """The result, or with more than two seats their places, as in "2nd 1st 3rd"."""
        if self.result is Result.PLACED:
            return " ".join(ordinal(seat.place or 0) for seat in self.seats)
        return self.result or "in play"

    @property
    def ending(self) -> str:
        return f"{self.result_text} ({self.reason})" if self.result else self.result_text

    @property
    def has_payoffs(self) -> bool:
        """Whether play ended with utilities that do not add up to 0, so that places say little."""
        is_by_play = self.reason is not None and self.reason.is_by_play
        return is_by_play and abs(sum(self.utilities or ())) > 1e-6

    def outcome(self) -> Outcome | None:
        seats = [
            SeatOutcome(seat.utility, seat.place, seat.reason, seat.left_at)
            for seat in self.seats
            if seat.utility is not None and seat.place and seat.reason
        ]
        return Outcome(tuple(seats), self.detail) if seats else None

    def name_in(self, seat: Seat) -> str:
        """The name of the agent in a seat, with the seat if a copy of the agent has another."""
        names = [each.name for each in self.seats]
        name = names[Mover[seat.upper()]]
        return f"{name} ({seat})" if names.count(name) > 1 else name

    def seats_of(self, agent: str) -> dict[Seat, SeatResult]:
        """The seats of NAME or NAME@VERSION. There are several if it met itself or its versions."""
        seated = [Version(seat.version_id, seat.agent, seat.version) for seat in self.seats]
        ids = {version.id for version in versions_named(agent, seated)}
        seats = zip(SEAT_NAMES.values(), self.seats, strict=False)
        return {name: seat for name, seat in seats if seat.version_id in ids}

    def summary(self) -> dict[str, Any]:
        """The match as plain data without `move_details`, which would swamp a list of matches."""
        record = {name: getattr(self, name) for name in _SUMMARY_KEYS}
        record["usage"] = [{key: getattr(used, key) for key in _USAGE_KEYS} for used in self.usage]
        record["seats"] = [{key: getattr(seat, key) for key in _SEAT_KEYS} for seat in self.seats]
        return record

    def boards(self, seat: Mover = Mover.FIRST) -> list[str]:
        """The start and the position after each move, as a seat sees them.

        A board is empty where the rules on this machine are missing or cannot follow the match.
        """
        boards = []
        with contextlib.suppress(SpecError, IllegalMove):
            game = load_game(self.game)
            for position in positions_along(game, self.moves):
                boards.append(game.view(position, seat))
        return boards + [""] * (len(self.moves) + 1 - len(boards))

    def __repr__(self) -> str:
        moves = count(len(self.moves), "move")
        return f"<{self.title}, {brief(self.game)}, {self.ending}, {moves}>"

    def _repr_html_(self) -> str:
        from plyground_games.notebooks import match_html

        title = f"{self.title}, {self.ending}. {self.detail}".rstrip()
        try:
            return match_html(load_game(self.game), self.moves, title)
        except (SpecError, IllegalMove):  # The game's rules are not on this machine, or differ.
            return as_html([title, f"Moves: {join_moves(self.moves) or 'none'}"])


_SUMMARY_KEYS = [field.name for field in fields(Match) if field.name != "move_details"]
_SEAT_KEYS = [field.name for field in fields(SeatResult)]
_USAGE_KEYS = [field.name for field in fields(Usage)]


def _seat_fields(seats: list[SeatResult]) -> dict[str, Any]:
    """A match's `seats`, with the fields that repeat the first two of them."""
    values: dict[str, Any] = {"seats": seats}
    for word, seat in zip(("first", "second"), seats, strict=False):
        values |= {word: seat.agent, f"{word}_version": seat.version}
        values |= {f"{word}_id": seat.version_id, f"{word}_name": seat.name}
    return values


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
