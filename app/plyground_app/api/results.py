"""The objects through which the Python API gives stored results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from plyground_app.api.calls import api_call
from plyground_app.inputs.game_files import open_game
from plyground_app.marking.grade_sheet import GradeSheet
from plyground_app.reading.match_logs import read_match_and_logs
from plyground_app.reading.settings import RankingSettings, RatingSettings, SourceSettings
from plyground_app.reading.sources import open_source
from plyground_app.remarking.remarks import Remark, remark_lines
from plyground_common.documents import Document, as_html, as_text
from plyground_common.settings import setting
from plyground_common.wording import without_passwords
from plyground_server.limits import LARGEST_ID
from plyground_server.results.cross_tables import CrossTable
from plyground_server.results.leaderboards import Leaderboard
from plyground_server.results.match_lists import Matches
from plyground_server.results.matches import Match, SeatLog
from plyground_server.results.standings import Standing
from plyground_server.results.tournaments import Tournament


class Selection(RankingSettings, RatingSettings):
    """The arguments that choose among results. They are declared only to be validated."""

    tournament: int = setting(0, "", ge=1, le=LARGEST_ID)
    match: int = setting(0, "", ge=1, le=LARGEST_ID)
    game: str = setting("", "")
    agent: str = setting("", "")
    lost: bool = setting(False, "")
    with_retired: bool = setting(False, "")


class Results:
    """A database, or a referee. Each call reads it afresh, so there is nothing to close.

    Where `tournament` is left out, it is the latest that is not a comparison.
    """

    def __init__(self, source: SourceSettings) -> None:
        self._source = source

    def __repr__(self) -> str:
        return f"<Results in {without_passwords(self._source.server or str(self._source.db))}>"

    def leaderboard(
        self,
        tournament: int | None = None,
        *,
        game: str | None = None,
        anchor: str | None = None,
        prior: float | None = None,
        rank_by: str | None = None,
        with_retired: bool = False,
    ) -> Leaderboard:
        """Rank one tournament, or all the tournaments of a game together.

        A ladder lists the versions that were replaced or withdrawn only `with_retired`.
        """
        with api_call(), open_source(self._source) as source:
            asked = Selection.of(
                tournament=tournament,
                game=game,
                anchor=anchor,
                prior=prior,
                rank_by=rank_by,
                with_retired=with_retired,
            )
            name, elo = asked.anchor_and_elo()
            spec = open_game(asked.game).spec if asked.game else ""
            return source.leaderboard(
                asked.tournament,
                spec,
                anchor=name,
                anchor_elo=elo,
                prior=asked.prior,
                rank_by=asked.rank_by,
                with_retired=asked.with_retired,
            )

    def cross_table(
        self, tournament: int | None = None, *, game: str | None = None, rank_by: str | None = None
    ) -> CrossTable:
        """Each agent's record against each other, or by utility its mean utility."""
        leaderboard = self.leaderboard(tournament, game=game, rank_by=rank_by)
        with open_source(self._source) as source:
            return source.cross_table(leaderboard)

    def matches(
        self, tournament: int | None = None, *, agent: str | None = None, lost: bool = False
    ) -> Matches:
        """A tournament's finished matches: all, or those that `agent` played, or `lost`."""
        asked = Selection.of(tournament=tournament, agent=agent, lost=lost)
        with open_source(self._source) as source:
            found = source.matches(asked.tournament, asked.agent, lost=asked.lost)
            return Matches(found, asked.agent, asked.lost)

    def match(self, id: int) -> Match:
        with open_source(self._source) as source:
            return source.match(Selection.of(match=id).match)

    def logs(self, match: int | Match) -> list[SeatLog]:
        """What the agents printed and raised. A referee gives only the logs that you may see."""
        id = match.id if isinstance(match, Match) else Selection.of(match=match).match
        _, logs = read_match_and_logs(self._source, id)
        return logs

    def tournaments(self) -> list[Tournament]:
        with open_source(self._source) as source:
            return source.tournaments()


@dataclass(repr=False)
class RunResult:
    """The results of a tournament that `plyground.run` played."""

    leaderboard: Leaderboard
    marks: GradeSheet | None  # For a class.
    _results: Results = field(compare=False)
    _payoffs: CrossTable | None = field(compare=False)  # Shown below the leaderboard.
    remarks: Sequence[Remark] = ()  # On agents whose matches point at a bug.

    @property
    def standings(self) -> list[Standing]:
        return self.leaderboard.standings

    @cached_property
    def matches(self) -> Matches:
        return self._results.matches(self.leaderboard.tournament)

    @cached_property
    def cross_table(self) -> CrossTable:
        return self._results.cross_table(self.leaderboard.tournament)

    def match(self, id: int) -> Match:
        return self._results.match(id)

    def logs(self, match: int | Match) -> list[SeatLog]:
        """What the agents printed and raised in a match."""
        return self._results.logs(match)

    def __repr__(self) -> str:
        return as_text(self._document())

    def _repr_html_(self) -> str:
        return as_html(self._document())

    def _document(self) -> Document:
        yield from (self.marks or self.leaderboard).document()
        if self._payoffs:
            yield from ["", *self._payoffs.document()]
        yield from remark_lines(self.remarks, "See result.match({}).".format)
