"""Starts challenges: tournaments of one rotation, which are unrated and played first."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from plyground_common.errors import NotFound, Refusal, WrongState, unknown
from plyground_common.wording import count
from plyground_server.fields import for_one_round
from plyground_server.identity import Pseudonyms, Version, normalized_name
from plyground_server.referee.referee import Referee
from plyground_server.schedule.seeds import Seed
from plyground_server.settings import TournamentSettings
from plyground_server.store import quotas, tournaments
from plyground_server.store.pseudonyms import use_pseudonyms
from plyground_server.team_settings import TeamSettings


class Challenges:
    def __init__(self, referee: Referee, settings: TeamSettings, pseudonyms: Pseudonyms) -> None:
        self._referee = referee
        self._settings = settings
        self._pseudonyms = pseudonyms
        self._creating = asyncio.Lock()  # So that calls made together cannot exceed a quota.

    async def create(self, ladder_id: int, team: str, opponents: Sequence[str]) -> int:
        """Return the challenge's id. `opponents` are the names that teams are shown."""
        referee = self._referee
        async with self._creating:
            if any(each.challenger == team for each in referee.tournaments.values()):
                raise WrongState("A team plays one challenge at a time, and yours is not over.")
            await referee.store.read(quotas.check_challenge, team, self._settings)
            settings, seats, field = await referee.store.read(self._read_ladder, ladder_id)
            seated = self._choose(field, team, opponents, seats)
            challenge = await referee.create(
                settings, seated, Seed.from_text(None), challenger=team
            )
            return challenge.id

    async def cancel_stranded(self) -> None:
        """After a restart, a challenge would wait for ever for an agent that has disconnected."""
        for tournament in list(self._referee.tournaments.values()):
            if tournament.challenger and not all(each.is_local for each in tournament.field):
                await self._referee.cancel(tournament.id)

    def _read_ladder(
        self, session: Session, ladder_id: int
    ) -> tuple[TournamentSettings, int, dict[str, Version]]:
        """A challenge's settings, its number of seats, and the ladder's agents by shown name."""
        row = tournaments.find(session, ladder_id)
        settings = for_one_round(TournamentSettings.of(**row.settings))
        # A new challenge must not always get the first opening.
        openings = random.sample(settings.openings, min(1, len(settings.openings)))
        real = tournaments.entries(session, row.id)
        use_pseudonyms(session, self._pseudonyms)
        shown = tournaments.entries(session, row.id)
        field = {
            s.version.agent: r.version for s, r in zip(shown, real, strict=True) if not r.retired
        }
        return replace(settings, name="Challenge", openings=openings), row.seats, field

    def _choose(
        self, field: dict[str, Version], team: str, names: Sequence[str], seats: int
    ) -> list[Version]:
        is_present = self._referee.sessions.is_present
        own = [version for version in field.values() if version.agent == team]
        if not own or not is_present(own[0]):
            raise WrongState("Your team has no agent in the ladder. Upload one first.")
        others = {name: version for name, version in field.items() if version.agent != team}
        names = list(dict.fromkeys(map(normalized_name, names)))
        if len(names) >= seats:
            raise Refusal(f"This game has room for {count(seats - 1, 'opponent')}.")
        for name in names:
            if name not in others:
                raise NotFound(str(unknown("opponent", name, sorted(others))))
            if not is_present(others[name]):
                raise WrongState(f"{name} connects by itself, and is not connected now.")
        seated = [own[0], *(others[name] for name in names)]
        spare = [each for each in others.values() if each not in seated and is_present(each)]
        if len(seated) + len(spare) < seats:
            raise WrongState(f"The ladder has too few agents to fill {seats} seats.")
        return [*seated, *random.sample(spare, seats - len(seated))]
