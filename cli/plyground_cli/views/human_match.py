"""A person's match in the terminal."""

import contextlib
import secrets
import sys
from collections.abc import Callable, Iterator
from typing import Any

from plyground_agents import Agent, Ending, MatchInfo, Resign
from plyground_agents.failures import describe_failure
from plyground_agents.practice import answer
from plyground_agents.spec.kinds import AgentSpec, BuiltInSpec, PythonSpec
from plyground_app.display import say
from plyground_app.events import COMPILING, notify_if_slow
from plyground_app.hosting.settings import SandboxSettings
from plyground_app.playing.agent_makers import agent_maker
from plyground_app.playing.human_match import Exhibition
from plyground_cli.output import show
from plyground_cli.views.replay import positions
from plyground_common.errors import Refusal
from plyground_games import Game, Mover, SpecError
from plyground_games.match import Prompt
from plyground_games.outcomes import Outcome

_GIVING_UP = ("resign", "quit", "exit", "q")


def play_in_terminal(
    game: Game[Any], person: Mover, spec: AgentSpec, sandbox: SandboxSettings
) -> None:
    if not isinstance(spec, BuiltInSpec | PythonSpec):
        raise SpecError("Name a built-in agent, or a Python file or folder.")
    if reason := spec.refusal(game):
        raise SpecError(f"{spec.name} cannot play {game}: {reason}.")
    with agent_maker(spec, sandbox, game) as make_agent:
        _play(game, person, spec, make_agent)


def _play(game: Game[Any], person: Mover, spec: AgentSpec, make_agent: Callable[[], Agent]) -> None:
    exhibition, seed, told = Exhibition(game, person, spec.name), secrets.randbits(32), 0
    with _blaming(spec.name):
        agent = make_agent()
        with notify_if_slow(COMPILING if isinstance(spec, BuiltInSpec) else "It is starting.", 2):
            agent.start(
                MatchInfo(
                    game=game,
                    game_spec=game.spec,
                    seat=person.other,
                    opponent="a person",
                    seed=seed,
                )
            )

    show(f"{game.summary}\nYou move {person.name.lower()}. Type a move, or resign.")
    while prompt := exhibition.match.prompt:
        if prompt.seat is person:
            _ask_person(exhibition, prompt)
        else:
            _ask_agent(exhibition, agent, seed)
        told = _tell_news(exhibition, told)
    show(f"\n{positions(exhibition.as_message())[-1]}\n{_verdict(exhibition)}")
    with _blaming(spec.name):
        agent.end(_ending(exhibition, person.other))


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise SpecError(f"{name} failed.\n{describe_failure(error)}") from None


def _ask_person(exhibition: Exhibition, prompt: Prompt) -> None:
    show(f"\n{prompt.view}")
    # In any case, and an OpenSpiel move by its number.
    aliases = {
        form: text for text in prompt.legal for form in (text.lower(), text.partition(":")[0])
    }
    while True:
        print(f"Your move ({' '.join(prompt.legal)}): ", end="", flush=True)
        line = sys.stdin.readline() if sys.stdin else ""
        typed = line.strip()
        if not line or (typed.lower() in _GIVING_UP and typed not in prompt.legal):
            return exhibition.resign(exhibition.person)
        try:
            text = typed if typed in prompt.legal else aliases.get(typed.lower(), typed)
            return exhibition.play(exhibition.person, text)
        except Refusal as error:
            say(str(error))


def _ask_agent(exhibition: Exhibition, agent: Agent, seed: int) -> None:
    seat = exhibition.person.other
    with _blaming(exhibition.agent):
        try:
            exhibition.play(seat, *answer(agent, exhibition.game, exhibition.moves, seed))
        except Resign:
            exhibition.resign(seat)


def _tell_news(exhibition: Exhibition, told: int) -> int:
    """Says what the agent and chance have played. Returns how many moves have been told of."""
    moves = exhibition.match.moves
    for move in [] if exhibition.game.traits.hidden_information else moves[told:]:
        if move.mover is not exhibition.person:
            show(
                f"{'Chance' if move.mover is Mover.CHANCE else exhibition.agent} plays {move.text}."
            )
    return len(moves)


def _ending(exhibition: Exhibition, seat: Mover) -> Ending:
    outcome = exhibition.match.ending
    assert isinstance(outcome, Outcome)
    own, other = outcome.utilities[seat], outcome.utilities[seat.other]
    history = tuple(exhibition.match.visible_moves[seat])
    return Ending(
        result="drawn" if own == other else "won" if own > other else "lost",
        reason=outcome.reason,
        utility=own,
        history=history,
    )


def _verdict(exhibition: Exhibition) -> str:
    result = _ending(exhibition, exhibition.person).result
    words = "A draw." if result == "drawn" else f"You {result}."
    moves = " ".join(exhibition.moves) or "none"
    return f"{words} {exhibition.as_message().outcome.detail}".rstrip() + f"\nMoves: {moves}"
