"""Loads an agent in this process, from the arguments of `python -m plyground_agents`."""

import contextlib
import gc
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import TracebackType

from plyground_agents.agent import Agent, MatchInfo
from plyground_agents.asking import rules_of
from plyground_agents.loading import load_from_root
from plyground_agents.seating import KNOWS_SEATS
from plyground_agents.seeding import seed_generators
from plyground_common.class_options import configured
from plyground_common.errors import PlygroundError
from plyground_games import Mover
from plyground_games.catalogue import share_rules


class OtherRevision(PlygroundError):
    """A stored version of a built-in agent cannot be played by this Plyground's code."""


@contextlib.contextmanager
def loaded(words: Sequence[str], game: str) -> Iterator[Callable[[], Agent]]:
    """Load the agent, and yield a factory of instances. Loading counts on no match's clock."""
    kind, *rest = words
    sys.argv = rest[:1]  # As if the user's file had been run by itself.
    seed_generators(0)
    if game:
        share_rules(rules_of(game))
    gc.freeze()  # Or the collector would scan the SDK on the agent's clock, and again at exit.
    if kind == "built-in":
        yield _built_in(game, *rest)
    elif kind == "python":
        yield _agent_class(*rest)
    else:
        from plyground_agents.adapters.bridges import bridge_to

        options = rest.pop(0) if kind == "uci" or rest[0] == KNOWS_SEATS else ""
        bridge = bridge_to(kind, rest, options, knows_seats=options == KNOWS_SEATS)
        yield bridge
        bridge.close()


def _built_in(spec: str, text: str, revision: str = "1") -> Callable[[], Agent]:
    from plyground_agents.builtin import built_in, revision_of  # --unaided blocks this import.

    kind = text.partition(":")[0]
    if str(revision_of(text)) != revision:
        raise OtherRevision(
            f"This Plyground's {kind} plays differently from the one that was entered. "
            "Use the release that entered it, or enter it again"
        )
    make_agent = built_in(text).for_new_match
    if spec:
        # A first `start` loads the engine or a model. If it fails, it will fail again in a match.
        game = rules_of(spec)
        trial = MatchInfo(game=game, game_spec=spec, seat=Mover.FIRST, opponent="", seed=0)
        with contextlib.suppress(Exception):
            make_agent().start(trial)
    return make_agent


def _agent_class(entry: str, adapter: str = "", options: str = "{}") -> Callable[[], Agent]:
    try:
        return configured(load_from_root(Path(), entry, adapter), json.loads(options))
    except (Exception, SystemExit) as error:
        return partial(_fail, error, error.__traceback__)


def _fail(error: BaseException, frames: TracebackType | None) -> Agent:
    """Raise a loading error again, so that each match is lost with that error as its cause."""
    raise error.with_traceback(frames)
