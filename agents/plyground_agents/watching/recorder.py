"""Wraps the methods of a game and of its positions, to record an agent's calls of them."""

import contextlib
import functools
import inspect
import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any

from plyground_agents.watching.clocks import StoppedClocks
from plyground_agents.watching.parallel import Parallelism
from plyground_agents.watching.patching import replaced
from plyground_agents.watching.probes import NOT_LEGAL, ROOT, Observation, Probe, Step
from plyground_games import Game, Move, Position

PASS = "pass"  # The text of the move that some searches do not count as a ply.


class Stopped(BaseException):
    """The agent has taken too many steps. An agent's `except Exception` does not catch this."""


class Recorder:
    def __init__(self, game: Game[Any], root: Position, probe: Probe, seen: Observation) -> None:
        self.clocks = StoppedClocks(self._count_step)
        self.parallelism = Parallelism()
        self._game, self._probe, self._seen = game, probe, seen
        self._kept = {game.restore(state): kept for state, kept in probe.kept.items()}
        self._evaluations = {game.restore(state): e for state, e in probe.evaluations.items()}
        self._positions = [root]  # This keeps each position alive, and so keeps its id its own.
        self._plies = [0]
        self._by_id, self._by_value = {id(root): ROOT}, {root: ROOT}
        self._legal_moves = functools.cache(type(root).moves)
        self._call_stacks: dict[frozenset[str], int] = {}
        self._steps_taken = 0
        # The threads that are in the rules, whose calls of their own methods are not the agent's.
        self._in_rules: set[int] = set()

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        positions, game = type(self._positions[ROOT]), type(self._game)
        methods = inspect.getmembers_static(positions, inspect.isfunction)
        hooks: dict[tuple[type, str], Callable[..., Any]] = {
            (positions, name): self._read for name, _ in methods if not name.startswith("_")
        }
        hooks[positions, "moves"] = self._moves
        hooks[positions, "play"] = self._play
        hooks[game, "features"] = self._features
        hooks[game, "evaluate"] = self._evaluate
        with contextlib.ExitStack() as stack:
            stack.enter_context(self.parallelism.installed())
            for (owner, name), hook in hooks.items():
                stack.enter_context(replaced(owner, name, self._wrap(getattr(owner, name), hook)))
            yield

    def node_of(self, position: Any) -> int | None:
        """Return a position's node. A copy of a position stands for the latest that equals it."""
        node = self._by_id.get(id(position))
        if node is None and type(position) is type(self._positions[ROOT]):
            return self._by_value.get(position)
        return node

    def _wrap(self, method: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(*args: Any, **keywords: Any) -> Any:
            thread = threading.get_ident()
            if thread in self._in_rules:
                return method(*args, **keywords)
            self._in_rules.add(thread)
            try:
                result = method(*args, **keywords)
                return hook(result, *args, *keywords.values())
            finally:
                self._in_rules.remove(thread)

        return wrapper

    def _read(self, result: Any, position: Position, *_: Any) -> Any:
        self._note(Step.READ, position)
        return result

    def _features(self, result: Any, _: Game[Any], position: Position) -> Any:
        return self._read(result, position)

    def _moves(self, moves: Sequence[Move], position: Position) -> Sequence[Move]:
        self._note(Step.READ, position)
        if position not in self._kept:
            return moves
        kept = [moves[index] for index in self._kept[position]]
        return tuple(kept) if isinstance(moves, tuple) else kept

    def _evaluate(self, value: float, _: Game[Any], position: Position) -> float:
        self._note(Step.EVALUATE, position)
        if position in self._evaluations:
            return self._evaluations[position]
        return value * self._probe.scale

    def _play(self, child: Position, position: Position, move: Move) -> Position:
        self._count_step()
        self.parallelism.note_thread()
        parent = self.node_of(position)  # None if the agent made this position in some other way.
        if parent is None or self.parallelism.was_seen:
            return child
        legal = self._legal_moves(position)
        index = legal.index(move) if move in legal else NOT_LEGAL
        is_ply = index != NOT_LEGAL and is_counted(self._game, position, legal)
        plies = self._plies[parent] + is_ply
        if plies > (self._probe.depth or math.inf):
            self._end_time()
        node = len(self._positions)
        self._positions.append(child)
        self._plies.append(plies)
        self._by_id[id(child)] = self._by_value[child] = node
        self._seen.plays.append((parent, index, self._call_stack()))
        self._seen.steps.append((Step.PLAY, node))
        return child

    def _note(self, step: Step, position: Position) -> None:
        node, steps = self.node_of(position), self._seen.steps
        if node is not None and (step is Step.EVALUATE or steps[-1:] != [(step, node)]):
            steps.append((step, node))
            if len(steps) > 10 * self._probe.most_steps:
                raise Stopped

    def _call_stack(self) -> int:
        names = set()
        frame: FrameType | None = sys._getframe(3)  # Above this, `_play` and the wrapper.
        while frame and frame.f_code.co_name != "ask_for_move":
            names.add(frame.f_code.co_qualname)
            frame = frame.f_back
        index = self._call_stacks.setdefault(frozenset(names), len(self._call_stacks))
        if index == len(self._seen.call_stacks):
            self._seen.call_stacks.append(sorted(names))
        return index

    def _count_step(self) -> None:
        self._steps_taken += 1
        if self._steps_taken > self._probe.most_steps:
            raise Stopped
        if self._probe.depth and self._steps_taken > self._probe.most_steps // 2:
            self._end_time()

    def _end_time(self) -> None:
        if self._seen.steps_in_time is None:
            self._seen.steps_in_time = len(self._seen.steps)
            self.clocks.run_out()


def is_pass(game: Game[Any], position: Position, moves: Sequence[Move]) -> bool:
    """Whether a position's only move is a pass."""
    return len(moves) == 1 and game.move_text(position, moves[0]) == PASS


def is_counted(game: Game[Any], position: Position, moves: Sequence[Move]) -> bool:
    """Whether every search counts a move from this position as a ply."""
    return position.mover().is_seat and not is_pass(game, position, moves)
