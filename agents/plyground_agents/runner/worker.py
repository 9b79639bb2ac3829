"""The template process, and the match processes that it forks. An agent's code runs here."""

import contextlib
import gc
import os
import socket
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, SeenMove, Turn
from plyground_agents.asking import LONGEST_TEXT, ask_for_move, rules_of, tell_ending
from plyground_agents.failures import describe_failure
from plyground_agents.runner import channel, code
from plyground_agents.runner.channel import Channel
from plyground_agents.seeding import has_own_generator, seed_generators
from plyground_agents.watching.probes import Probe
from plyground_agents.watching.watcher import watch
from plyground_games import Mover


def main(control_socket: str, game: str, *words: str) -> None:
    control = socket.socket(fileno=int(control_socket))
    control.set_inheritable(False)
    control.send(channel.STARTED)
    is_fork = False
    with code.loaded(words, game) as make_agent:
        # Each fork would draw the same numbers from a generator that the module has made.
        report = channel.LOADED_CANNOT_FORK if has_own_generator() else channel.LOADED
        gc.freeze()  # A collection in a fork would copy every page that it shares with us.
        control.send(report)
        while received := _next_command(control):
            command, connection = received
            if command == channel.FORK:
                if child := os.fork():
                    connection.close()
                    control.send(b"%s %d" % (channel.EXITED, _wait_for(child)))
                    continue
                is_fork = True
            control.close()
            Worker(make_agent).serve(Channel(connection))
            break
    if is_fork:
        _exit_fork()


def _next_command(control: socket.socket) -> tuple[bytes, socket.socket] | None:
    """Return the runner's command and the match's socket, or None if the runner has finished."""
    _flush_output()  # A fork would print again what is still buffered.
    command, descriptors, _, _ = socket.recv_fds(control, channel.LONGEST_REPORT, 1)
    if not descriptors:
        return None
    os.set_inheritable(descriptors[0], False)
    return command, socket.socket(fileno=descriptors[0])


def _wait_for(child: int) -> int:
    """Return a child's exit status. In a sandbox, reap the orphans that it leaves too."""
    while True:
        pid, status = os.wait()
        if pid == child:
            return os.waitstatus_to_exitcode(status)


def _exit_fork() -> None:
    """Exit without running exit handlers, whose resources the template still needs."""
    gc.collect()  # This closes, and so flushes, the agent's own files.
    _flush_output()
    os._exit(0)


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):  # An agent may have replaced or closed it.
            stream.flush()


class Worker:
    """Calls one agent's methods as the runner asks, for one match or one probe."""

    def __init__(self, make_agent: Callable[[], Agent]) -> None:
        self._make_agent = make_agent
        self._cpu_at_start = time.process_time()

    def serve(self, runner: Channel) -> None:
        steps = {
            "start": self._start,
            "choose": self._choose,
            "end": self._end,
            "watch": self._watch,
        }
        while request := runner.receive():
            try:
                answer = steps[request.pop("step")](request)
            except Resign:
                answer = {"resigns": True}
            except (Exception, SystemExit) as error:
                answer = {"failure": describe_failure(error)[-LONGEST_TEXT:]}
            _flush_output()
            runner.send(answer)

    def _start(self, fields: dict[str, Any]) -> dict[str, Any]:
        fields["seat"], fields["agents"] = Mover(fields["seat"]), tuple(fields["agents"])
        self._info = MatchInfo(game=rules_of(fields["game_spec"]), **fields)
        seed_generators(self._info.seed)
        self._agent = self._make_agent()
        self._agent.start(self._info)
        return {}

    def _choose(self, fields: dict[str, Any]) -> dict[str, Any]:
        turn = Turn(game=self._info.game, seat=self._info.seat, **fields)
        turn.move_texts, turn.history = tuple(turn.move_texts), tuple(turn.history)
        turn.new_moves = _seen_moves(turn.new_moves)
        move = ask_for_move(self._agent, turn, self._cpu_at_start)
        return {"move": move, "report": vars(turn.report) if turn.report else None}

    def _end(self, fields: dict[str, Any]) -> dict[str, Any]:
        fields["history"] = tuple(fields["history"])
        fields["new_moves"] = _seen_moves(fields["new_moves"])
        tell_ending(self._agent, self._info.game, Ending(**fields))
        return {}

    def _watch(self, fields: dict[str, Any]) -> dict[str, Any]:
        game = rules_of(fields["game_spec"])
        assert game
        seen = watch(self._make_agent, game, Probe(**fields["probe"]))
        return {"observation": vars(seen) | {"report": seen.report and vars(seen.report)}}


def _seen_moves(pairs: Sequence[Any]) -> list[SeenMove]:
    return [(None if seat is None else Mover(seat), text) for seat, text in pairs]
