"""Orders a new tournament's field by an earlier tournament's standings."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from plyground_common.errors import Refusal
from plyground_server.identity import Version
from plyground_server.queries.standings import read_leaderboard
from plyground_server.queries.tournaments import read_tournament
from plyground_server.settings import TournamentSettings
from plyground_server.store import tournaments


def ranked_versions(session: Session, tournament_id: int) -> list[Version]:
    """A tournament's active agents, the best first. A gauntlet's references are left out."""
    board = read_leaderboard(session, tournament_id)
    if not board.matches:
        raise Refusal(f"Tournament {tournament_id} has no results to seed from.")
    if read_tournament(session, tournament_id).lacks_matches:
        raise Refusal(
            f"Tournament {tournament_id} lacks some matches. Play them first, with "
            f"`plyground resume {tournament_id}`."
        )
    versions = {e.version.id: e.version for e in tournaments.entries(session, tournament_id)}
    return [
        versions[row.version_id] for row in board.standings if not (row.retired or row.reference)
    ]


def seeded_field(
    session: Session, settings: TournamentSettings, field: Sequence[Version]
) -> list[Version]:
    """Apply `seeding` and `top`. With no field, that of the earlier tournament is taken.

    Agents are known by name, so a new version keeps its seed. One that did not play comes last.
    """
    if settings.seeding:
        ranked = ranked_versions(session, settings.seeding)
        seeds = {version.agent: seed for seed, version in enumerate(ranked)}
        field = sorted(field or ranked, key=lambda version: seeds.get(version.agent, len(seeds)))
    return list(field[: settings.top])
