"""A Swiss tournament's rounds and a knockout's bracket, a part at a time."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

from plyground_app.browsing.paging import Page, Paging, split_into_pages
from plyground_common.errors import NotFound
from plyground_server.records import ScheduleKind
from plyground_server.results.brackets import stage_name
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.tournaments import Tournament
from plyground_server.schedule.bracket import TIE_BREAKS
from plyground_server.schedule.swiss_table import most_rounds
from plyground_server.schedule.ties import Tie

_SWISS_TIES = 24  # On one page.
_BRACKET_TIES = 9  # The most in the first column of one page.


@dataclass(frozen=True)
class NamedTie(Tie):
    """A tie of a Swiss round or of a knockout's stage, with its entrants' names."""

    number: int = 0
    """The tie's number in its stage, from 1. A knockout's winners go on in this order."""
    names: tuple[str | None, ...] = ()
    """Null for an entrant that is not yet known."""
    seeds: tuple[int | None, ...] = ()
    """Null outside a knockout."""


class StagesView(NamedTuple):
    """One page of a stage. In a knockout, also the later ties that only these ties lead to."""

    stage: int
    stages: int  # In a Swiss tournament, the rounds that have been paired.
    page: Page[NamedTie]
    columns: dict[int, list[NamedTie]]  # By stage.
    onward: tuple[int, int] | None  # The stage and the page on which the bracket goes on.
    names_by_page: list[list[str]]  # The entrants on each page of a Swiss round.
    # The entrants of a knockout that are not shown, by the stage and the page of their last tie.
    elsewhere: dict[tuple[int, int], list[str]]


def names_of_stages(tournament: Tournament, entrants: int) -> list[str]:
    """Name each planned Swiss round or knockout stage. Other schedules have none."""
    if tournament.schedule is ScheduleKind.SWISS:
        rounds = min(tournament.rounds, most_rounds(entrants, tournament.seats))
        return [f"Round {number}" for number in range(1, rounds + 1)]
    if tournament.schedule is not ScheduleKind.KNOCKOUT:
        return []
    stages = 1
    while tournament.seats**stages < entrants:
        stages += 1
    return [stage_name(number, stages) for number in range(1, stages + 1)]


def name_of_round(tournament: Tournament, stage_names: list[str], round: int) -> str:
    """Say when a match was played. This is empty for a ladder, whose agents share no rounds."""
    if tournament.schedule is ScheduleKind.KNOCKOUT:
        stage, rotation = divmod(round - 1, tournament.rounds + TIE_BREAKS)
        return stage_names[stage] + (", tie-break" if rotation >= tournament.rounds else "")
    return "" if tournament.schedule is ScheduleKind.LADDER else f"Round {round}"


def ties_by_first_entrant(board: Leaderboard, paging: Paging) -> list[list[Tie]]:
    """The ties whose first entrant is on a page of standings. One not yet known is on the first."""
    ids = {row.version_id for row in paging.select(board.standings).items}
    if paging.page == 1:
        ids.add(0)
    return [[tie for tie in ties if tie.version_ids[0] in ids] for ties in board.stages]


def ties_of(board: Leaderboard, stage: int, paging: Paging) -> Page[NamedTie]:
    if not board.schedule.has_stages:
        raise NotFound(f"Tournament {board.tournament} is a {board.schedule}, so it has no ties.")
    if stage > len(board.stages):
        raise NotFound(f"There is no stage {stage:,}. So far there are {len(board.stages)}.")
    rows = {row.version_id: row for row in board.standings}
    page = paging.select(board.stages[stage - 1])
    named = [
        NamedTie(
            **asdict(tie),
            number=number,
            names=tuple(rows[id].name if id else None for id in tie.version_ids),
            seeds=tuple(rows[id].seed if id else None for id in tie.version_ids),
        )
        for number, tie in enumerate(page.items, paging.start + 1)
    ]
    return paging.page_of(named, page.total)


def view_of(board: Leaderboard, stage: int, page: int) -> StagesView | None:
    """Stage 0 is the one in play. Return None if the first Swiss round has yet to be paired."""
    stages, seats = len(board.stages), board.seats
    if board.schedule.has_stages and not stages and not stage:
        return None
    if board.schedule is not ScheduleKind.KNOCKOUT:
        stage = stage or stages
        ties = ties_of(board, stage, Paging(page, _SWISS_TIES))
        names = _names_by_page(board, stage, _SWISS_TIES)
        return StagesView(stage, stages, ties, {stage: ties.items}, None, names, {})

    depth = 1  # A page has seats ** depth ties, which lead to one tie `depth` stages later.
    while seats ** (depth + 1) <= _BRACKET_TIES:
        depth += 1
    size = seats**depth
    stage = stage or _first_stage_to_show(board, size)
    ties = ties_of(board, stage, Paging(page, size))
    last = min(stage + depth, stages)
    columns = {
        later: ties_of(board, later, Paging(page, size // seats ** (later - stage))).items
        for later in range(stage, last + 1)
    }
    onward = (last, (page - 1) // size + 1) if last < stages else None
    return StagesView(stage, stages, ties, columns, onward, [], _last_ties(board, size, columns))


def _names_by_page(board: Leaderboard, stage: int, size: int) -> list[list[str]]:
    names = {row.version_id: row.name for row in board.standings}
    return [
        [names[id] for tie in ties for id in tie.version_ids if id]
        for ties in split_into_pages(board.stages[stage - 1], size)
    ]


def _last_ties(
    board: Leaderboard, size: int, shown: dict[int, list[NamedTie]]
) -> dict[tuple[int, int], list[str]]:
    shown_names = {name for ties in shown.values() for tie in ties for name in tie.names}
    last_places: dict[str, tuple[int, int]] = {}
    for stage in range(1, len(board.stages) + 1):
        for page, names in enumerate(_names_by_page(board, stage, size), 1):
            last_places |= dict.fromkeys(names, (stage, page))
    by_place: dict[tuple[int, int], list[str]] = {}
    for name, place in last_places.items():
        if name not in shown_names:
            by_place.setdefault(place, []).append(name)
    return dict(sorted(by_place.items()))


def _first_stage_to_show(board: Leaderboard, size: int) -> int:
    """The first stage that is still in play, or from which the rest fits on one page."""
    return next(
        number
        for number, ties in enumerate(board.stages, 1)
        if len(ties) <= size or not all(tie.is_over for tie in ties)
    )
