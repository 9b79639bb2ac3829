"""Everything random in a tournament, derived from its one secret seed.

Each value depends on names, round and seat, never on ids or on the order of play. So a seed
gives the same matches at any concurrency.
"""

import enum
import hashlib
import json
import random
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

from plyground_games import SEATS, Game, Move, Mover
from plyground_games.openings import opening_moves
from plyground_games.untimed_match import Dice
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.settings import TournamentSettings


class Seeding(enum.StrEnum):
    """How a tournament's values derive from its seed. Each tournament keeps the way it began."""

    SHARED = "shared"  # A gauntlet's entrants, and a pair's matches, have the same luck.
    BY_MATCH = "by_match"  # Each match has its own luck, and openings are taken in order.


@dataclass(frozen=True)
class Seed:
    secret: bytes  # 128 bits.
    seeding: Seeding = Seeding.SHARED

    @classmethod
    def from_text(cls, text: str | None) -> Self:
        """The seed that a text stands for, or with no text an unguessable one."""
        if text is None:
            return cls(secrets.token_bytes(16))
        return cls(hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest())

    def derive(self, *parts: str | int) -> int:
        digest = hashlib.blake2b(json.dumps(parts).encode(), key=self.secret, digest_size=16)
        return int.from_bytes(digest.digest())

    def opening(self, game: Game[Any], round: int, plies: int) -> list[Move]:
        """Random moves. It is shorter if chance is to move, or the game would have to end."""
        rng = random.Random(self.derive("opening", round))
        position = game.start()
        opening: list[Move] = []
        while len(opening) < plies and position.mover() in SEATS:
            moves = [m for m in position.moves() if position.play(m).mover() is not Mover.NOBODY]
            if not moves:
                break
            opening.append(rng.choice(moves))
            position = position.play(opening[-1])
        return opening


@dataclass(frozen=True)
class Luck:
    """One tournament's openings, dice and agents' seeds."""

    seed: Seed
    game: Game[Any]
    settings: TournamentSettings
    references: Collection[Version]

    def opening(self, round: int) -> list[Move]:
        if not self._openings:
            return self.seed.opening(self.game, round, self.settings.opening_plies)
        return opening_moves(self.game, self._openings[(round - 1) % len(self._openings)])[0]

    def dice(self, fixture: Fixture) -> Dice:
        names = self._names(fixture)
        if self.seed.seeding is Seeding.BY_MATCH:
            generator = random.Random(self.seed.derive("dice", fixture.round, *names))
            return lambda _: generator
        # With something hidden, a pair's first match would give away the deal of its second.
        if not self.game.traits.hidden_information:
            names.sort()

        # Each go has its own generator, so that one more roll does not shift all later ones.
        @lru_cache(maxsize=1)
        def generator_for(handovers: int) -> random.Random:
            return random.Random(self.seed.derive("dice", fixture.round, *names, handovers))

        return generator_for

    def agents_seed(self, fixture: Fixture, seat: Mover) -> int:
        """32 bits, which every language's numbers hold exactly."""
        return self.seed.derive(seat.name, fixture.round, *self._names(fixture)) % 2**32

    @cached_property
    def _openings(self) -> list[str]:
        """In the order of play. They are shuffled if the rounds may not reach them all."""
        openings = list(self.settings.openings)
        may_miss_some = self.settings.rounds < len(openings) or self.settings.test
        if may_miss_some and self.seed.seeding is Seeding.SHARED:
            random.Random(self.seed.derive("openings")).shuffle(openings)
        return openings

    def _names(self, fixture: Fixture) -> list[str]:
        """The seats' names. A gauntlet's entrant has none here, so that all have the same luck."""
        seated = (fixture.first, fixture.second)
        # A latecomer could read the deals in earlier entrants' matches.
        could_look_ahead = self.settings.open and self.game.traits.hidden_information
        if not self.references or could_look_ahead or self.seed.seeding is Seeding.BY_MATCH:
            return [version.agent for version in seated]
        return [version.agent if version in self.references else "" for version in seated]
