"""Everything random in a tournament, derived from its one secret seed.

Each value depends on names, round and seat, never on ids or on the order of play. So a seed
gives the same matches at any concurrency.
"""

import enum
import hashlib
import json
import random
import secrets
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, Self

from plyground_games import Game, Move, Mover
from plyground_games.match_rules import MatchRules
from plyground_games.move_lists import opening_moves
from plyground_games.untimed_match import Dice
from plyground_server.identity import Version
from plyground_server.records import Fixture
from plyground_server.schedule.openings import random_opening, undecided_opening
from plyground_server.settings import TournamentSettings

_OPENINGS_KEPT = 1024


class Seeding(enum.StrEnum):
    """How a tournament's values derive from its seed. A tournament never changes it."""

    # A gauntlet's entrants, and a rotation's matches, share dice and seeds. A random opening that
    # is quickly lost by force is skipped.
    SHARED = "shared"
    # Each match has its own dice and seeds. Openings are taken in order, and none is skipped.
    BY_MATCH = "by_match"


@dataclass(frozen=True)
class Seed:
    secret: bytes  # 128 bits.
    seeding: Seeding = Seeding.SHARED

    @classmethod
    def from_text(cls, text: str | None) -> Self:
        """Hash a text to a seed. With no text, return an unguessable seed."""
        if text is None:
            return cls(secrets.token_bytes(16))
        return cls(hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest())

    def derive(self, *parts: str | int) -> int:
        digest = hashlib.blake2b(json.dumps(parts).encode(), key=self.secret, digest_size=16)
        return int.from_bytes(digest.digest())

    def opening(self, game: Game[Any], round: int, plies: int) -> list[Move]:
        draw = undecided_opening if self.seeding is Seeding.SHARED else random_opening
        return draw(game, plies, random.Random(self.derive("opening", round))).moves


@dataclass(frozen=True)
class TournamentSeeds:
    """One tournament's openings, dice and agents' seeds."""

    seed: Seed
    game: Game[Any]
    settings: TournamentSettings
    references: Collection[Version]

    def rules_for(self, fixture: Fixture) -> MatchRules:
        dice = self.dice(fixture) if self.game.traits.chance else None
        opening = partial(self._kept_opening, fixture.round)
        return MatchRules(self.game, opening, dice, self.forfeit_seed(fixture))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the fields, and no cached property."""
        return type(self), (self.seed, self.game, self.settings, self.references)

    def opening(self, round: int) -> list[Move]:
        if not self._openings:
            return self.seed.opening(self.game, round, self.settings.opening_plies)
        return opening_moves(self.game, self._openings[(round - 1) % len(self._openings)])[0]

    def dice(self, fixture: Fixture) -> Dice:
        names = self._names(fixture)
        if self.seed.seeding is Seeding.BY_MATCH:
            generator = random.Random(self.seed.derive("dice", fixture.round, *names))
            return lambda _: generator
        # A rotation's matches share dice, unless the first would reveal the others' hidden deal.
        if not self.game.traits.hidden_information:
            names.sort()

        # Each handover starts a new generator, so that an extra roll does not shift all later ones.
        @lru_cache(maxsize=1)
        def generator_for(handovers: int) -> random.Random:
            return random.Random(self.seed.derive("dice", fixture.round, *names, handovers))

        return generator_for

    def agent_seed(self, fixture: Fixture, seat: Mover) -> int:
        """Return a seat's seed. It has 32 bits, which every language's numbers hold exactly."""
        return self.seed.derive(seat.name, fixture.round, *self._names(fixture)) % 2**32

    def forfeit_seed(self, fixture: Fixture) -> int:
        """Return the seed of the random moves that are played for seats that have left."""
        if len(fixture.seated) == 2:
            return 0  # Such a match ends when a seat leaves.
        return self.seed.derive("forfeit", fixture.round, *self._names(fixture))

    @cached_property
    def _kept_opening(self) -> Callable[[int], list[Move]]:
        return lru_cache(_OPENINGS_KEPT)(self.opening)

    @cached_property
    def _openings(self) -> list[str]:
        """The openings in order of play. They are shuffled if the rounds may not use them all."""
        openings = list(self.settings.openings)
        may_miss_some = self.settings.rounds < len(openings) or self.settings.test
        if may_miss_some and self.seed.seeding is Seeding.SHARED:
            random.Random(self.seed.derive("openings")).shuffle(openings)
        return openings

    def _names(self, fixture: Fixture) -> list[str]:
        """The seats' names. A gauntlet's entrants are left blank, so that all get the same dice."""
        seated = fixture.seated
        # A latecomer could read the deals in earlier entrants' matches.
        could_look_ahead = self.settings.open and self.game.traits.hidden_information
        if not self.references or could_look_ahead or self.seed.seeding is Seeding.BY_MATCH:
            return [version.agent for version in seated]
        return [version.agent if version in self.references else "" for version in seated]
