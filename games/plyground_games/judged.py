"""Games whose rules are a mutable board that judges one move at a time, and lists none.

`JudgedGame` wraps such a board in positions that never change, by copying it for each move.
A move of such a position is the text that `write` gives it.
"""

import copy
import json
import random
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar

from plyground_common.errors import SpecError
from plyground_common.wording import brief, printable
from plyground_games.game import Game, IllegalMove
from plyground_games.position import Move
from plyground_games.seats import Mover
from plyground_games.traits import Traits

_LONGEST_MOVE = 1000
_MOST_PROPOSALS = 100_000  # For one position, from all the calls together.
_MOST_CALLS_TO_PROPOSE = 1000
# A board raises these for a move that is off the board or of the wrong shape, and also for a bug.
_CARELESS_REFUSALS = (LookupError, TypeError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class JudgedGame(Game["JudgedPosition"]):
    """A game of seats that take turns, with no chance and nothing hidden.

    A subclass defines the four abstract methods, and may replace the others down to `estimate`.
    """

    lists_moves = False
    move_separator = "; "
    seats: ClassVar[int] = 2
    max_moves: ClassVar[int] = 10_000
    # The built-in errors by which `apply` refuses a move. Any that is not built in does so too.
    refusals: ClassVar[tuple[type[BaseException], ...]] = (ValueError, AssertionError)

    @abstractmethod
    def new_board(self) -> Any: ...

    @abstractmethod
    def apply(self, board: Any, move: Any) -> object:
        """Change the board. For an illegal move, raise one of `refusals` or return False."""

    @abstractmethod
    def to_move(self, board: Any) -> int | None:
        """Return the seat to move, from 0, or None once the game is over."""

    @abstractmethod
    def winner(self, board: Any) -> int | None:
        """Return the seat that won a finished game, or None for a draw."""

    def parse(self, text: str) -> Any:
        """Read any spelling of a move. The text is an agent's, and any error makes it illegal."""
        return text

    def write(self, move: Any) -> str:
        return str(move)

    def draw(self, board: Any) -> str:
        return str(board)

    def propose(self, board: Any, rng: random.Random) -> Iterable[Any]:
        """Give some moves for built-in agents to try. They need not all be legal."""
        raise NotImplementedError(f"{self} has no `propose`, so no move can be chosen for it")

    def estimate(self, board: Any) -> float:
        """Say how good an unfinished board is for the first seat."""
        return 0.0

    @property
    def can_offer_moves(self) -> bool:
        return getattr(self.propose, "__func__", None) is not JudgedGame.propose

    @property
    def traits(self) -> Traits:
        if self.seats > 2 and not self.can_offer_moves:
            raise TypeError("with over two seats, `propose` must give moves for one that forfeits")
        return Traits(max_moves=self.max_moves, seats=self.seats)

    def start(self) -> "JudgedPosition":
        return JudgedPosition(self, self.new_board(), ())

    def view(self, position: "JudgedPosition", seat: Mover) -> str:
        return self.draw(position.shared_board)

    def evaluate(self, position: "JudgedPosition") -> float:
        return self.estimate(position.shared_board)

    def state(self, position: "JudgedPosition") -> str:
        return json.dumps(position.history)

    def restore(self, state: str) -> "JudgedPosition":
        """An agent restores a position in each turn, so continue from the last one if possible."""
        history = json.loads(state)
        if not isinstance(history, list) or not all(isinstance(text, str) for text in history):
            raise ValueError("A position is written as a JSON list of its moves' texts.")
        position = self._last_restored[0]
        if list(position.history) != history[: len(position.history)]:
            position = self.start()
        for text in history[len(position.history) :]:
            position = position.play(text)
        self._last_restored[0] = position
        return position

    @cached_property
    def _last_restored(self) -> list["JudgedPosition"]:
        return [self.start()]

    def moves_by_text(self, position: "JudgedPosition") -> Mapping[str, Move]:
        return {}

    def move_text(self, position: "JudgedPosition", move: Move) -> str:
        return self.text_of(move)

    def text_of(self, move: Any) -> str:
        """Write one of the board's moves. A move that is text already stays as it is."""
        return move if isinstance(move, str) else self.write(move)

    def parse_move(self, position: "JudgedPosition", text: str) -> Move:
        """Judge a move that anyone may have written, so that no odd one can void a lost match."""
        try:
            return position.play(text).history[-1]
        except _CARELESS_REFUSALS as error:
            if not self.can_offer_moves or position.is_proposed(text):
                raise
            why = f"the rules cannot apply it ({type(error).__name__}: {_cause(error)})"
            raise RefusedMove(text, why) from None

    def split_moves(self, line: str) -> list[str]:
        return [text.strip() for text in line.split(";") if text.strip()]

    def parse_moves(self, position: "JudgedPosition", text: str) -> Iterator[Move]:
        for typed in self.split_moves(text):
            move = self.parse_move(position, typed)
            yield move
            position = position.play(move)

    def random_move(self, position: "JudgedPosition", seat: Mover, rng: random.Random) -> Move:
        return next(position.legal_proposals(rng))


class RefusedMove(IllegalMove):
    """The board would not take a move."""

    def __init__(self, text: str, why: str) -> None:
        super().__init__(f"{brief(text)!r} cannot be played: {why}.")
        self.why = why


class JudgedPosition:
    """A board that is never changed, and the moves that led to it."""

    def __init__(self, game: JudgedGame, board: Any, history: tuple[str, ...]) -> None:
        self.shared_board = board  # Read it, and do not change it.
        self.history = history
        self._game = game
        # A move is judged by playing it, and is then played. This saves doing the work twice.
        self._last_child: JudgedPosition | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, JudgedPosition) and other.history == self.history

    def __hash__(self) -> int:
        return hash(self.history)

    def board(self) -> Any:
        """Return a copy of the board, which the caller may change."""
        return copy.deepcopy(self.shared_board)

    def mover(self) -> Mover:
        seat = self._game.to_move(self.shared_board)
        return Mover.NOBODY if seat is None else self._seat(seat, "to_move")

    def moves(self) -> Sequence[Move]:
        """Return the proposed moves that are legal. Other moves may be legal too."""
        return self._moves

    def play(self, move: Move, /) -> "JudgedPosition":
        """Return the position after a move or its text, or raise `RefusedMove`."""
        game, text = self._game, self._game.text_of(move)
        # A child that stayed here would keep every position of a rollout in memory.
        child, self._last_child = self._last_child, None
        if child and child.history[-1] == text:
            return child
        if self.mover() is Mover.NOBODY:
            raise RefusedMove(text, "the game is over")
        written, parsed = self._read(text)
        board = self.board()
        try:
            answer = game.apply(board, parsed)
        except (Exception, SystemExit) as error:
            if isinstance(error, game.refusals) or type(error).__module__ != "builtins":
                raise RefusedMove(text, f"the rules refuse it ({_cause(error)})") from None
            raise
        if type(answer).__name__ in ("bool", "bool_") and not answer:  # NumPy has its own False.
            raise RefusedMove(text, "the rules refuse it")
        self._last_child = child = JudgedPosition(game, board, (*self.history, written))
        return child

    def utilities(self) -> tuple[float, ...]:
        winner, seats = self._game.winner(self.shared_board), self._game.seats
        if winner is None:
            return (0,) * seats
        first = self._seat(winner, "winner")
        return tuple(1 if seat == first else -1 / (seats - 1) for seat in range(seats))

    def is_proposed(self, text: str) -> bool:
        """Whether `propose` gives the move that a text names, which need not be legal."""
        written, _ = self._read(text)
        return any(written in texts for texts in self._proposals(random.Random(0)))

    def legal_proposals(self, rng: random.Random) -> Iterator[str]:
        """Yield at least one legal move, in random order. Each is judged only when it is needed."""
        found, example = set[str](), ""
        for texts in self._proposals(rng):
            rng.shuffle(texts)
            for text in texts:
                try:
                    written = self.play(text).history[-1]
                except RefusedMove as refusal:
                    example = f". For example, {refusal}"
                    continue
                if written not in found:
                    found.add(written)
                    yield written
            if found:
                return
        raise LookupError(f"`propose` gave no legal move{example}")

    @cached_property
    def _moves(self) -> Sequence[Move]:
        if self.mover() is Mover.NOBODY:
            return ()
        return sorted(self.legal_proposals(random.Random(repr(self.history))))

    def _proposals(self, rng: random.Random) -> Iterator[list[str]]:
        """Call `propose` again and again, since it may sample. Yield each call's new moves."""
        seen, budget = set[str](), _MOST_PROPOSALS
        for _ in range(_MOST_CALLS_TO_PROPOSE):
            proposed = list(islice(self._game.propose(self.board(), rng), budget))
            new = set(map(self._game.text_of, proposed)) - seen
            seen |= new
            yield sorted(new)  # The order of a set differs between processes.
            budget -= len(proposed)
            if not budget:
                return

    def _read(self, text: str) -> tuple[str, Any]:
        """Return the text that is stored, and the move that a replay will read from it."""
        if len(text) > _LONGEST_MOVE:
            raise RefusedMove(text, f"a move may have {_LONGEST_MOVE:,} characters")
        try:
            written = self._game.write(self._game.parse(text.strip()))
            parsed = self._game.parse(written)
        except (Exception, SystemExit) as error:
            raise RefusedMove(text, f"it cannot be read as a move ({_cause(error)})") from None
        if not 0 < len(written) <= _LONGEST_MOVE or not written.isprintable() or ";" in written:
            raise RefusedMove(text, "a move is one short line of printable characters, with no ;")
        return written, parsed

    def _seat(self, number: int, method: str) -> Mover:
        if number not in range(self._game.seats):
            raise ValueError(f"{method} must give a seat's number from 0, or None, not {number!r}")
        return Mover(number)


def require_listed_moves(game: Game[Any], subject: str) -> None:
    """Refuse a `JudgedGame`. `subject` begins the error's sentence."""
    if not game.lists_moves:
        raise SpecError(f"{subject} needs a list of the legal moves, and {game} only judges moves.")


def _cause(error: BaseException) -> str:
    """An error may quote an agent's text, which must not reach a terminal or a database raw."""
    message = printable(" ".join(str(error).split())).removesuffix(".")
    return brief(message or type(error).__name__, 300)
