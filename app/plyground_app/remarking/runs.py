"""Draws the remarks on a tournament that has ended."""

import asyncio
import contextlib
import sys
from collections.abc import Sequence

from plyground_agents.spec.kinds import AgentSpec
from plyground_app.remarking.advice import subject_of
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Remark
from plyground_games import load_game
from plyground_server.host import Host
from plyground_server.referee.tournament import Tournament


async def remarks_after(
    host: Host, tournament: Tournament, evidence: Evidence, named: Sequence[AgentSpec]
) -> list[Remark]:
    """`named` has the agents whose code the user named, so that a remark can give their paths."""
    if tournament.rules_fault:
        return []  # Rules that failed or hung are not run again, and explain more than a remark.
    specs = {spec.name: spec for spec in named}
    subjects = {
        version: subject
        for version in evidence.versions
        if (subject := subject_of(host.referee.programs.kind_of(version), specs.get(version.agent)))
    }
    game = load_game(tournament.settings.game)
    with contextlib.redirect_stdout(sys.stderr):  # What own rules print must not join the results.
        return await asyncio.to_thread(evidence.remarks, game, subjects)
