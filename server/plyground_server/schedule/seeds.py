"""Everything random in a tournament, derived from its one secret seed.

Each value depends on names, round and seat, never on ids or on the order of play. So a seed
gives the same matches at any concurrency.
"""

import hashlib
import json
import random
import secrets
from dataclasses import dataclass
from typing import Any, Self

from plyground_games import SEATS, Game, Move, Mover
from plyground_games.openings import opening_moves
from plyground_server.records import Fixture
from plyground_server.settings import Settings


@dataclass(frozen=True)
class Seed:
    secret: bytes  # 128 bits.

    @classmethod
    def from_text(cls, text: str | None) -> Self:
        """The seed that a text stands for, or with no text an unguessable one."""
        if text is None:
            return cls(secrets.token_bytes(16))
        return cls(hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest())

    def opening_of(self, game: Game[Any], settings: Settings, round: int) -> list[Move]:
        if not (written := settings.openings):
            return self.opening(game, round, settings.opening_plies)
        return opening_moves(game, written[(round - 1) % len(written)])[0]

    def opening(self, game: Game[Any], round: int, plies: int) -> list[Move]:
        """Random moves. It is shorter if chance is to move, or the game would have to end."""
        rng = random.Random(self._derive("opening", round))
        position = game.start()
        opening: list[Move] = []
        while len(opening) < plies and position.mover() in SEATS:
            moves = [m for m in position.moves() if position.play(m).mover() is not Mover.NOBODY]
            if not moves:
                break
            opening.append(rng.choice(moves))
            position = position.play(opening[-1])
        return opening

    def dice(self, fixture: Fixture) -> random.Random:
        return random.Random(self._for_match("dice", fixture))

    def for_agent(self, fixture: Fixture, seat: Mover) -> int:
        """32 bits, which every language's numbers hold exactly."""
        return self._for_match(seat.name, fixture) % 2**32

    def _for_match(self, purpose: str, fixture: Fixture) -> int:
        return self._derive(purpose, fixture.round, fixture.first.agent, fixture.second.agent)

    def _derive(self, *parts: str | int) -> int:
        digest = hashlib.blake2b(json.dumps(parts).encode(), key=self.secret, digest_size=16)
        return int.from_bytes(digest.digest())
