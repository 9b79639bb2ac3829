"""People's matches against built-in agents. They are kept in memory, and never rated."""

import asyncio
import secrets
from collections import OrderedDict
from dataclasses import dataclass, field

from plyground.v1.match_pb2 import SearchReport
from plyground_agents import MatchInfo
from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.base import LimitedAgent
from plyground_agents.practice import answer
from plyground_app.playing.human_match import Exhibition
from plyground_common.errors import NotFound, Refusal, WrongState, unknown
from plyground_games import Mover, load_game
from plyground_web import limits, replays, schemas
from plyground_web.workers import Workers


@dataclass
class _Sitting:
    exhibition: Exhibition
    seed: int = field(default_factory=lambda: secrets.randbits(32))
    thinking: asyncio.Lock = field(default_factory=asyncio.Lock)


class Exhibitions:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._sittings: OrderedDict[str, _Sitting] = OrderedDict()

    def start(self, challenge: schemas.Challenge) -> schemas.Exhibition:
        game, agent = load_game(challenge.game), challenge.opponent
        if agent not in BUILT_IN:  # A kind alone: options could ask for any amount of work.
            raise unknown("opponent", agent, BUILT_IN)
        if challenge.time and issubclass(BUILT_IN[agent], LimitedAgent):
            agent += f":time={challenge.time}"
        if reason := built_in(agent).refusal(game):
            raise Refusal(f"{challenge.opponent} cannot play {game}: {reason}.")
        key = secrets.token_urlsafe(12)
        self._sittings[key] = _Sitting(Exhibition(game, Mover[challenge.seat.upper()], agent))
        if len(self._sittings) > limits.EXHIBITIONS:
            self._sittings.popitem(last=False)
        return self.describe(key)

    def describe(self, key: str) -> schemas.Exhibition:
        exhibition = self._find(key).exhibition
        match = replays.replay(exhibition.as_message(), [], schemas.Clocks(), exhibition.plies)
        prompt = exhibition.prompt_for(exhibition.person)
        if prompt and not match.frames:
            match.frames = [schemas.Frame(mover=prompt.seat.name.lower(), view=prompt.view)]
        return schemas.Exhibition(
            key=key,
            seat=exhibition.person.name.lower(),
            legal=list(prompt.legal) if prompt else [],
            match=match,
        )

    def move(self, key: str, choice: schemas.Choice) -> schemas.Exhibition:
        exhibition = self._find(key).exhibition
        if choice.ply != exhibition.plies:
            raise WrongState("The match has moved on. Reload the page to see where it stands.")
        exhibition.play(exhibition.person, choice.move)
        return self.describe(key)

    async def let_agent_move(self, key: str) -> schemas.Exhibition:
        sitting = self._find(key)
        exhibition, seat = sitting.exhibition, sitting.exhibition.person.other
        async with sitting.thinking:
            if exhibition.prompt_for(seat):
                asked = (
                    exhibition.game.spec,
                    seat,
                    exhibition.agent,
                    exhibition.moves,
                    sitting.seed,
                )
                text, report = await self._workers.run(limits.MOVE_SECONDS, _choose, *asked)
                if exhibition.prompt_for(seat):  # The person may have resigned meanwhile.
                    exhibition.play(seat, text, report)
        return self.describe(key)

    def resign(self, key: str) -> schemas.Exhibition:
        exhibition = self._find(key).exhibition
        exhibition.resign(exhibition.person)
        return self.describe(key)

    def _find(self, key: str) -> _Sitting:
        if key not in self._sittings:
            raise NotFound("That match is no longer kept. Start another.")
        self._sittings.move_to_end(key)
        return self._sittings[key]


def _choose(
    spec: str, seat: Mover, kind: str, moves: list[str], seed: int
) -> tuple[str, SearchReport | None]:
    game, agent = load_game(spec), built_in(kind)
    agent.start(MatchInfo(game=game, game_spec=spec, seat=seat, opponent="a person", seed=seed))
    return answer(agent, game, moves, seed)
