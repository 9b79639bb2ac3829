"""Lists of matches, as tables. A list of one agent's matches says how each went for that agent."""

from collections.abc import Iterable

from plyground_common.documents import Document, Table, as_html
from plyground_common.wording import count, number
from plyground_games.seats import ALL_SEATS
from plyground_server.results.matches import Match

_ROWS_IN_A_NOTEBOOK = 50


class Matches(list[Match]):
    """A list of matches that a notebook shows as a table."""

    def __init__(self, matches: Iterable[Match] = (), agent: str = "", lost: bool = False) -> None:
        super().__init__(matches)
        self._agent = agent
        self._lost = lost

    def __repr__(self) -> str:
        return f"<{count(len(self), 'match', 'matches')}>"

    def _repr_html_(self) -> str:
        document = list(matches_document(self[:_ROWS_IN_A_NOTEBOOK], self._agent, self._lost))
        if len(self) > _ROWS_IN_A_NOTEBOOK:
            document.append(f"These are the first {_ROWS_IN_A_NOTEBOOK} of {len(self):,} matches.")
        return as_html(document)


def matches_document(matches: Iterable[Match], agent: str = "", lost: bool = False) -> Document:
    """A table of one game's matches. `agent` and `lost` say how they were chosen."""
    rows, seats, has_payoffs = [], 2, False
    for match in matches:
        own = _own_cells(match, agent) if agent else []
        names = [seat.name for seat in match.seats]
        ending = (match.result_text, match.reason, len(match.moves))
        utilities = " ".join(map(number, match.utilities or ()))
        rows.append((match.id, match.round, *own, *names, *ending, utilities))
        seats, has_payoffs = len(names), has_payoffs or match.has_payoffs
    if not rows:
        yield f"{agent} has lost no match." if lost else "No match has finished yet."
        return
    own_headings = ["Outcome", "Seat"] if agent else []
    by_seat = [seat.word.capitalize() for seat in ALL_SEATS[:seats]]
    headings = [">Id", ">Round", *own_headings, *by_seat, "Result", "Reason", ">Moves"]
    if has_payoffs:
        headings.append("Utilities")
    yield Table(headings, [row[: len(headings)] for row in rows])


def _own_cells(match: Match, agent: str) -> list[str]:
    own = match.seats_of(agent)
    return [", ".join(seat.outcome or "" for seat in own.values()), ", ".join(own)]
