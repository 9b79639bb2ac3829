"""Visitors' matches against built-in agents. They are kept in memory, and never rated.

Every seat but the person's has a copy of the same agent.
"""

import asyncio
import contextlib
import secrets
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from plyground_agents.builtin import BUILT_IN, built_in
from plyground_agents.builtin.base import LimitedAgent
from plyground_app.browsing import limits
from plyground_app.browsing.boards import board_of
from plyground_app.browsing.replays import Clocks, DrawnReplay, Follower, Frame, replay_of
from plyground_app.browsing.workers import WorkerPool
from plyground_app.playing.human_match import HumanMatch, ask_agent, start_agent
from plyground_common.errors import NotFound, Refusal, SpecError, WrongState, unknown
from plyground_common.wording import brief
from plyground_games import Game, Mover, load_game
from plyground_games.catalogue import game_names
from plyground_games.match_pictures import MatchPicture
from plyground_games.outcomes import SearchReport
from plyground_server.identity import Version
from plyground_server.results.matches import SEAT_NAMES, Match, Seat

_GAMES_OF_MORE_SEATS = ("pig:seats=4", "tron:seats=4")  # Offered beside each game's default.


@dataclass(frozen=True)
class PlayState:
    """A person's match, as that person may see it."""

    key: str
    """Identifies the match. Whoever has it can move."""
    seat: Seat
    legal: list[str]
    """Empty unless it is the person's turn. Where seats move at once, the agents answer first."""
    has_resigned: bool
    match: DrawnReplay


class Offer(NamedTuple):
    """How a person can play one game."""

    label: str
    seats: int
    opponents: list[str]  # The built-in agents that can play it.


class _Entry(NamedTuple):
    match: HumanMatch
    agent_is_moving: asyncio.Lock
    follower: Follower


class HumanMatches:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers
        self._entries: OrderedDict[str, _Entry] = OrderedDict()  # Least recently used first.

    def start(
        self, game_spec: str, opponent: str, time: str = "", seat: Seat = "first"
    ) -> PlayState:
        game, agent = load_game(game_spec), opponent
        if not game.lists_moves:
            raise Refusal(f"{game} lists no moves to click on. Type them in `plyground play`.")
        if opponent not in BUILT_IN:  # Options are refused: they could ask for any amount of work.
            raise unknown("opponent", opponent, BUILT_IN)
        if time and issubclass(BUILT_IN[opponent], LimitedAgent):
            agent += f":time={time}"
        if reason := built_in(agent).refusal(game):
            raise Refusal(f"{opponent} cannot play {game}: {reason}.")
        key = secrets.token_urlsafe(12)
        match = HumanMatch(game, Mover[seat.upper()], agent)
        self._entries[key] = _Entry(match, asyncio.Lock(), Follower(game, match.person))
        if len(self._entries) > limits.HUMAN_MATCHES:
            self._entries.popitem(last=False)
        return self.state(key)

    def state(self, key: str) -> PlayState:
        match, _, follower = self._find(key)
        seated = [Version(0, _name_in(match, seat), "") for seat in match.game.traits.all_seats]
        record = Match.from_play(match.game.spec, seated, match.public_moves, match.outcome)
        prompt = match.prompt_for(match.person)
        has_resigned = match.person in match.match.departures
        legal = list(prompt.legal) if prompt and not match.agents_to_move else []
        replay = replay_of(record, match.plies, Clocks(), follower, can_move=bool(legal))
        if prompt and not replay.frames:
            replay = _with_own_view(replay, match, prompt.view, can_move=bool(legal))
        return PlayState(key, SEAT_NAMES[match.person], legal, has_resigned, replay)

    def move(self, key: str, ply: int, text: str) -> PlayState:
        """Make the person's move. `ply` counts the moves before it, so it is never made twice."""
        match = self._find(key).match
        if ply != match.plies:
            raise WrongState("That move was not made, since the match had moved on.")
        match.play(match.person, text)
        return self.state(key)

    async def let_agent_move(self, key: str) -> PlayState:
        match, agent_is_moving, _ = self._find(key)
        async with agent_is_moving:
            for seat in match.agents_to_move:
                arguments = (match.game.spec, seat, match.agent_name, match.moves, match.seed)
                text, report = await self._workers.run(limits.MOVE_SECONDS, _choose, *arguments)
                if match.prompt_for(seat):  # The person may have resigned meanwhile.
                    match.play(seat, text, report)
        return self.state(key)

    def resign(self, key: str) -> PlayState:
        match = self._find(key).match
        match.resign(match.person)
        return self.state(key)

    def _find(self, key: str) -> _Entry:
        if key not in self._entries:
            raise NotFound(
                "This match is no longer kept: the server may have restarted. Start another."
            )
        self._entries.move_to_end(key)
        return self._entries[key]


def offers_by_game(preferred_games: Iterable[str]) -> dict[str, Offer]:
    """The games that a person can play, with the preferred games first."""
    games: dict[str, Game[Any]] = {}
    for spec in [*preferred_games, "connect4", *game_names(), *_GAMES_OF_MORE_SEATS]:
        with contextlib.suppress(SpecError):  # The game's rules or its package may be missing.
            game = load_game(spec)
            if game not in games.values():  # An own game's name means one of its versions.
                games[spec] = game
    titles = Counter(game.title for game in games.values())
    offers = {}
    for spec, game in games.items():
        version = f" (rules {game.rules_hash})" if titles[game.title] > 1 else ""
        opponents = [kind for kind, cls in BUILT_IN.items() if not cls().refusal(game)]
        if game.lists_moves:
            offers[spec] = Offer(brief(game.title, 40) + version, game.traits.seats, opponents)
    return offers


def _with_own_view(
    replay: DrawnReplay, match: HumanMatch, view: str, can_move: bool
) -> DrawnReplay:
    """Show a match with hidden information as the person may see it: its present position only."""
    game, person = match.game, match.person
    picture = MatchPicture(game, person, match.position) if game.picture_is_public else None
    board = board_of(picture, game.traits.seats, person if can_move else None)
    return replace(replay, frames=[Frame(SEAT_NAMES[person], view=view)], board=board)


def _name_in(match: HumanMatch, seat: Mover) -> str:
    """Number the copies of the agent by their seats, if there are several."""
    is_copy = seat is not match.person and match.game.traits.seats > 2
    return f"{match.names[seat]} {seat + 1}" if is_copy else match.names[seat]


def _choose(
    game_spec: str, seat: Mover, agent_name: str, moves: list[str], seed: int
) -> tuple[str, SearchReport | None]:
    game, agent = load_game(game_spec), built_in(agent_name)
    start_agent(agent, game, seat, seed)
    return ask_agent(agent, game, seat, moves, seed)
