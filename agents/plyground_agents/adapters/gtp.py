"""Lets a Go engine play by the Go Text Protocol, version 2. docs/openspiel.md has the rules."""

import contextlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plyground_agents.adapters.child_program import ChildProgram
from plyground_agents.agent import Agent, Ending, MatchInfo, Resign, Turn
from plyground_agents.asking import START_TIMEOUT, move_timeout
from plyground_agents.failures import ProgramError
from plyground_agents.pacing import has_only_match_clock, thinking_time
from plyground_common.wording import brief
from plyground_games import Game, Move
from plyground_games.adapters.go import BLACK, EMPTY, WHITE, GoBoard
from plyground_games.adapters.openspiel import History, OpenSpiel

PLAYS_GO = 'a GTP engine plays Go, as in --game "openspiel:go(board_size=9)"'
_CLEAN_UP = "kgs-genmove_cleanup"  # As `genmove`, but captures dead stones before it passes.
_LONGEST_ANSWER = 65_536
_COLOURS = ("black", "white")
_STONES = (BLACK, WHITE)


def is_go(game: Game[Any] | None) -> bool:
    return isinstance(game, OpenSpiel) and game.game == "go"


class _Engine(ChildProgram):
    """An answer begins with = or ?, and ends with an empty line."""

    def __init__(self, command: Sequence[str]) -> None:
        self._answer = ""
        self._is_awaited = False
        super().__init__(command)
        self.commands = self.ask("list_commands", START_TIMEOUT).split()

    def ask(self, command: str, seconds: float | None) -> str:
        answer = self._send(command, seconds)
        if answer.startswith("?"):
            raise ProgramError(f"The engine refused `{command}`: {brief(answer[1:].strip(), 200)}")
        return answer[1:].strip()

    def offer(self, command: str, seconds: float | None) -> str:
        """Send an optional command if the engine lists it. A refusal counts as an empty answer."""
        answer = self._send(command, seconds) if command.split()[0] in self.commands else "?"
        return "" if answer.startswith("?") else answer[1:].strip()

    def _send(self, command: str, seconds: float | None) -> str:
        self._is_awaited = True
        return self.exchange([command], command, seconds)

    def close(self) -> None:
        self.tell(["quit"])
        super().close()

    def read_line(self, line: str) -> None:
        if self._answer and not line.strip():
            answer, self._answer, self._is_awaited = self._answer, "", False
            self.answers.put(answer)
        elif self._answer or (self._is_awaited and line.startswith(("=", "?"))):
            self._answer = (self._answer + line)[:_LONGEST_ANSWER]
        elif line.strip(" =\r\n"):
            sys.stderr.write(line)


@dataclass
class GtpAgent(Agent):
    command: Sequence[str]
    idle: list[_Engine]

    def start(self, match: MatchInfo) -> None:
        if not (match.game and is_go(match.game)):
            raise ProgramError(f"A GTP engine plays only OpenSpiel's Go, not {match.game_spec}.")
        self._colour, self._stone = _COLOURS[match.seat], _STONES[match.seat]
        self._knows_clock = False
        board = GoBoard.of(match.game.start().native)
        if self.idle:
            self._engine = self.idle.pop()
            with contextlib.suppress(ProgramError):  # An engine may exit after a match.
                self._set_up(board, match.seed)
                return
            self._engine.close()
        self._engine = _Engine(self.command)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self._engine.close)
            self._set_up(board, match.seed)
            on_failure.pop_all()

    def choose(self, turn: Turn) -> Move:
        position = turn.position
        board = GoBoard.of(position.native)
        self._catch_up(turn, board)
        self._tell_time(turn)
        search = _CLEAN_UP if _CLEAN_UP in self._engine.commands else "genmove"
        answer = self._engine.ask(f"{search} {self._colour}", move_timeout(turn))
        if answer.lower() == "resign":
            raise Resign
        move = board.move_at(answer)
        if move is None:
            raise ProgramError(f"The engine answered `{search}` with {brief(answer)!r}.")
        self._played.append(move)
        if move == board.pass_move and search != _CLEAN_UP:
            return self._clean_up(turn, board)
        if move in position.moves():
            return move
        if _is_suicide_of_a_chain(board, move, self._stone):
            print(f"{answer} is suicide, which these rules forbid. Passing.", file=sys.stderr)
            return self._clean_up(turn, board)
        return answer  # The referee rejects it.

    def end(self, ending: Ending) -> None:
        self.idle.append(self._engine)  # If it has died, the next match starts another.

    def _set_up(self, board: GoBoard, seed: int) -> None:
        self._engine.offer("kgs-rules chinese", START_TIMEOUT)  # Area scoring, and no suicide.
        for command in (f"boardsize {board.size}", "clear_board", f"komi {board.komi:g}"):
            self._engine.ask(command, START_TIMEOUT)
        self._engine.offer(f"set_random_seed {seed % (2**31 - 1) + 1}", START_TIMEOUT)
        self._played: list[int] = []  # The moves on the engine's board.

    def _catch_up(self, turn: Turn, board: GoBoard) -> None:
        """Tell the engine the moves that it lacks, or all if one of its own was replaced."""
        moves = list(turn.position.actions)
        if moves[: len(self._played)] != self._played:
            self._engine.ask("clear_board", move_timeout(turn))
            self._played = []
        for ply in range(len(self._played), len(moves)):
            command = f"play {_COLOURS[ply % 2]} {board.vertex(moves[ply])}"
            self._engine.ask(command, move_timeout(turn))
        self._played = moves

    def _tell_time(self, turn: Turn) -> None:
        """GTP counts in whole seconds, has no increment, and reads a period of 0 as no limit."""
        if has_only_match_clock(turn) and not turn.increment:
            seconds = max(1, int(turn.time_left))
            settings, stones = f"{seconds} 0 0", 0
        else:
            seconds = max(1, int(thinking_time(turn)))
            settings, stones = f"0 {seconds} 1", 1
        if not self._knows_clock:
            self._engine.offer(f"time_settings {settings}", move_timeout(turn))
            self._knows_clock = True
        self._engine.offer(f"time_left {self._colour} {seconds} {stones}", move_timeout(turn))

    def _clean_up(self, turn: Turn, board: GoBoard) -> int:
        """In place of a pass, take a liberty from the stones that the engine says are dead."""
        position: History = turn.position
        after_pass = position.play(board.pass_move)
        if after_pass.native.is_terminal() and after_pass.utilities()[turn.seat] > 0:
            return board.pass_move
        listed = self._engine.offer("final_status_list dead", move_timeout(turn)).split()
        points, theirs = set(map(board.move_at, listed)), _STONES[1 - turn.seat]
        dead = [p for p, stone in enumerate(board.points) if p in points and stone == theirs]
        liberties = {point for stone in dead for point in board.liberties(stone)}
        moves = [p for p in position.moves() if p in liberties and not _repeats(position, p)]
        if not moves:
            return board.pass_move
        move = max(moves, key=lambda point: _worth(position, point))
        print(f"Playing {board.vertex(move)} to capture dead stones.", file=sys.stderr)
        return move


def _is_suicide_of_a_chain(board: GoBoard, illegal: int, stone: str) -> bool:
    """Some rules allow this. None allows a lone stone's suicide, or retaking a ko at once."""
    has_friend = any(board.points[point] == stone for point in board.neighbours(illegal))
    return board.points[illegal] == EMPTY and has_friend


def _repeats(position: History, move: int) -> bool:
    after = position.play(move)
    return bool(after.native.is_terminal()) and not any(after.utilities())


def _worth(position: History, move: int) -> tuple[int, int]:
    """Prefer the move that captures most, and then the one whose own chain has most liberties."""
    after = GoBoard.of(position.play(move).native)
    return after.points.count(EMPTY), len(after.liberties(move))
