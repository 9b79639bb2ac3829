"""Runs a user's agent on the positions of `solve` and `tree`, and watches its search."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from plyground_agents.analysis.orders import Order
from plyground_agents.analysis.watched import WatchedSearch, watched_search
from plyground_agents.spec.kinds import PythonSpec
from plyground_agents.watching.probes import Observation, Probe
from plyground_app.analysis.problems import Start
from plyground_app.analysis.settings import PositionSettings
from plyground_app.hosting.confinement import Confinement, trust_for
from plyground_app.probing.asking import asking, watchable_program
from plyground_app.probing.prober import OutOfTime
from plyground_app.submissions.named import read_agent
from plyground_common.wording import brief
from plyground_games import Game, SpecError

_DEEPEST = 100  # Plies. A probe needs a depth for the agent's clock to stand still.


class OwnAgent:
    """The agent that `--with` names. It runs in a process of its own."""

    def __init__(self, game: Game[Any], settings: PositionSettings) -> None:
        spec = read_agent(settings.searcher or "")
        if not isinstance(spec, PythonSpec):
            raise SpecError("Give --with a built-in search, or a Python agent's file or folder.")
        if settings.symmetry or settings.order != Order.GIVEN:
            raise SpecError(f"{spec.name} orders moves itself: leave out --order and --symmetry.")
        if game.traits.hidden_information:
            raise SpecError(f"A search of {game} cannot be watched: no seat sees the position.")
        if reason := spec.refusal(game):
            raise SpecError(f"{spec.name} cannot search {game}: {reason}.")
        self.name, self._game = spec.name, game
        self._trust = trust_for(settings)
        self._program = watchable_program(spec, Confinement.of_settings(settings), self._trust)

    @property
    def unseen(self) -> str:
        """Why there is no search to show, if the agent looked at no position but the turn's."""
        return (
            f"{self.name} chose its move without `position.play`, or in several threads or "
            "processes, so no search could be seen."
        )

    def searches(
        self, starts: Sequence[Start], depth: int | None = None, records_values: bool = False
    ) -> Iterator[WatchedSearch]:
        """Yield the agent's search from each start."""
        waiting = deque((start, self._probe(start, depth, records_values)) for start in starts)
        while waiting:
            # One process may take only so long in all, so a long batch goes on in another.
            process = asking(self.name, self._program, self._game, self._trust)
            with process as ask, contextlib.suppress(OutOfTime):
                while waiting:
                    start, probe = waiting[0]
                    seen = ask(probe)
                    waiting.popleft()
                    self._require_move(start, probe, seen)
                    yield watched_search(self._game, start.position, seen)

    def _probe(self, start: Start, depth: int | None, records_values: bool) -> Probe:
        if not start.position.mover().is_seat:
            raise SpecError(f"Chance is to move{_after(start)}, so {self.name} has no turn there.")
        return Probe(
            moves=start.moves,
            state=start.state,
            depth=depth or _DEEPEST,
            records_values=records_values,
        )

    def _require_move(self, start: Start, probe: Probe, seen: Observation) -> None:
        where = _after(start)
        if seen.was_stopped:
            raise SpecError(
                f"{self.name} was stopped{where}: a search of over {probe.most_steps:,} positions "
                "is too large to watch. Lower the depth in its code, or start later with --moves."
            )
        if seen.failure:
            raise SpecError(f"{self.name} failed{where}.\n{seen.failure}")
        if seen.move is None:
            raise SpecError(f"{self.name} resigned{where}.")
        if seen.move not in self._game.moves_by_text(start.position):
            raise SpecError(f"{self.name} chose an illegal move{where}: {brief(seen.move)!r}.")


def _after(start: Start) -> str:
    return f" after {brief(' '.join(start.moves), 200)}" if start.moves else ""
