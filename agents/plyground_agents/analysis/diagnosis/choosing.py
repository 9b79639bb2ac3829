"""Chooses the cases from seeded random matches. Every agent gets the same ones."""

import functools
import math
import random
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from statistics import median_low
from typing import Any

from plyground_agents.analysis.diagnosis.cases import LOOSEST, Case
from plyground_agents.analysis.diagnosis.made_up import (
    LARGEST,
    with_close_moves,
    with_random_values,
)
from plyground_agents.analysis.diagnosis.valuing import Valuation
from plyground_agents.watching.recorder import is_pass
from plyground_games import SEATS, Game, Move, Mover, Position
from plyground_games.game import draw_chance

_MATCHES, _LONGEST_MATCH, _MOST_PLIES = 150, 1000, 20_000
_MOST_NODES, _MOST_SMALL_NODES = 2500, 500
_NODES_TO_TRY = 20_000  # In the trees of all of a seat's candidates for endings.
# The least and the most moves to keep at a node. The first range that fits is used.
_WIDTHS = ((100, 100), (5, 6), (4, 4), (3, 3), (2, 2), (1, 2), (1, 2))
_SMALL_WIDTHS = ((2, 3), (2, 2), (1, 2), (1, 2))
_TRANSPOSING_WIDTHS = ((3, 4), (3, 3), (2, 2))
_NEAR_END = 8  # Moves before the end.
# How many cases of each sort there are for each seat.
_MIDDLE, _EACH_ENDING, _PASSES, _MADE_UP, _ALL_TIED, _FOLLOWING = 6, 2, 3, 10, 2, 3
_FAILURES_RUNNING = 12
_SEAT_PAIRS = 40

Widths = tuple[tuple[int, int], ...]
Line = list[tuple[tuple[str, ...], Position]]  # A match's choices, each with the moves before it.
# For each seat, a turn from one moment of a match, and the move that the match goes on with.
SeatPair = list[tuple[Case, str]]


@functools.lru_cache(maxsize=4)
def cases_for(game: Game[Any], depth: float) -> list[Case]:
    chooser = _Chooser(game, depth, random.Random("cases"), _random_matches(game))
    return [case for seat in SEATS for case in chooser.cases(seat)]


@functools.lru_cache(maxsize=4)
def seat_pairs(game: Game[Any], depth: float) -> list[SeatPair]:
    """Take the same moment of each match, so that how far it has got plays no part."""
    lines = _random_matches(game)
    moment = median_low(map(len, lines)) // 2
    pairs = []
    for line in lines:
        turns = [next((t for t in line[moment:] if t[1].mover() is seat), None) for seat in SEATS]
        pair = [_along_match(game, depth, line, turn) for turn in turns if turn]
        if len(pair) == 2 and not any(case.tree().has_results for case, _ in pair):
            pairs.append(pair)
        if len(pairs) == _SEAT_PAIRS:
            break
    return pairs


def _along_match(
    game: Game[Any], depth: float, line: Line, turn: tuple[tuple[str, ...], Position]
) -> tuple[Case, str]:
    """Offer the match's own move in each position, and at the root one other too."""
    played = {position: later[len(moves)] for (moves, position), (later, _) in pairwise(line)}
    kept: dict[Position, tuple[int, ...]] = {}
    case = Case(game, *turn, depth, kept)
    for node in case.root().walk():
        if node.mover.is_seat and node.depth and node.position not in kept:
            texts = list(game.moves_by_text(node.position))
            index = texts.index(played.get(node.position, texts[0]))
            other = index if node.parent else (index + 1) % len(texts)
            kept[node.position] = tuple(sorted({index, other}))
        case.expand(node, LOOSEST)
    return case, played.get(case.position, "")


class _Chooser:
    def __init__(self, game: Game[Any], depth: float, rng: random.Random, lines: list[Line]):
        self._game, self._depth, self._rng, self._lines = game, depth, rng, lines

    def cases(self, seat: Mover) -> list[Case]:
        middle = list(islice(self._middle(seat, _WIDTHS, _MOST_NODES), _MIDDLE))
        endings = list(self._endings(seat))
        cases = [*middle, *endings, *islice(self._before_passes(seat), _PASSES)]
        if not self._game.traits.positions_recur:  # Or a table might rightly hold deeper results.
            has_earlier_turn = [case for case in middle if self._has_moved(case)]
            cases += [replace(case, follows_turn=True) for case in has_earlier_turn[:_FOLLOWING]]
        return cases + list(self._made_up(seat, middle, endings))

    def _made_up(self, seat: Mover, middle: list[Case], endings: list[Case]) -> Iterator[Case]:
        # These evaluations stay within the real ones, which the agent's wins must outrank.
        leaves = [(case, leaf) for case in middle[:2] for leaf in case.tree().leaves]
        real = [abs(case.evaluate(leaf.position)) for case, leaf in leaves if not leaf.is_finished]
        largest = min(LARGEST, max(real, default=0)) or 0.4

        small = list(islice(self._middle(seat, _SMALL_WIDTHS, _MOST_SMALL_NODES), _MADE_UP))
        transposing = self._middle(seat, _TRANSPOSING_WIDTHS, _MOST_SMALL_NODES, True)
        for case in [*small, *(case for case in endings if case.tree().has_estimates)]:
            yield with_random_values(case, largest, self._rng)
        for case in small[:_ALL_TIED]:
            yield with_random_values(case, 0, self._rng)
        for case in list(islice(transposing, _MADE_UP)) or middle:
            yield with_close_moves(case, largest, self._rng)

    def _middle(
        self, seat: Mover, widths: Widths, most_nodes: int, is_transposing: bool = False
    ) -> Iterator[Case]:
        """Yield cases in which no match ends, for as long as they are easy to find. Then others."""
        others, failures = [], 0
        for line in self._rng.sample(self._lines, len(self._lines)):
            choices = [choice for choice in line if choice[1].mover() is seat]
            if not choices:
                continue
            case = self._fitted(*self._rng.choice(choices), widths, most_nodes, is_transposing)
            if case and not case.tree().has_results:
                failures = 0
                yield case
                continue
            others += [case] if case else []
            failures += 1
            if failures == _FAILURES_RUNNING:
                break
        yield from others

    def _endings(self, seat: Mover) -> Iterator[Case]:
        """Yield a few cases of each way in which a move can win, save or lose a match."""
        found: Counter[Hashable] = Counter()
        nodes = 0
        for line in self._lines:
            for moves, position in line[-int(min(self._depth + 2, _NEAR_END)) :]:
                if position.mover() is not seat or nodes > _NODES_TO_TRY:
                    continue
                case = self._fitted(moves, position, _WIDTHS, _MOST_NODES)
                nodes += len(case.tree().nodes) if case else _MOST_NODES
                sort = case and _sort_of_ending(case)
                if case and sort and found[sort] < _EACH_ENDING:
                    found[sort] += 1
                    yield case

    def _before_passes(self, seat: Mover) -> Iterator[Case]:
        for line in self._lines:
            for moves, position in line:
                after = (position.play(move) for move in position.moves())
                is_wanted = position.mover() is seat and self._has_passes
                if is_wanted and any(is_pass(self._game, p, p.moves()) for p in after):
                    yield from filter(None, [self._fitted(moves, position, _WIDTHS, _MOST_NODES)])
                    break

    @functools.cached_property
    def _has_passes(self) -> bool:
        return any("pass" in line[-1][0] for line in self._lines if line)

    def _fitted(
        self,
        moves: tuple[str, ...],
        position: Position,
        widths: Widths,
        most_nodes: int,
        is_transposing: bool = False,
    ) -> Case | None:
        """Make a case, with as many moves on offer as leave its tree within `most_nodes`.

        A transposing case offers each seat the same few moves throughout, to try an agent's table.
        """
        widest = math.inf  # The most legal moves at any node of the last tree that was too large.
        for least, most in widths:
            if least >= widest:
                continue
            widest = 0
            kept: dict[Position, tuple[int, ...]] = {}
            decided, offered = set(), set[tuple[Mover, Move]]()
            case = Case(self._game, moves, position, self._depth, kept)
            for size, node in enumerate(case.root().walk()):
                if size >= most_nodes:
                    break
                if node.mover.is_seat and node.depth and node.position not in decided:
                    decided.add(node.position)
                    legal = node.position.moves()
                    widest = max(widest, len(legal))
                    width = max(self._rng.randint(least, most), 1 if node.parent else 2)
                    if width < len(legal):
                        order = self._rng.sample(range(len(legal)), len(legal))
                        if is_transposing:
                            order.sort(key=lambda i: (node.mover, legal[i]) not in offered)
                            offered |= {(node.mover, legal[i]) for i in order[:width]}
                        kept[node.position] = tuple(sorted(order[:width]))
                case.expand(node, LOOSEST)
            else:
                return case
        return None

    def _has_moved(self, case: Case) -> bool:
        line = next(line for line in self._lines if (case.moves, case.position) in line)
        earlier = line[: line.index((case.moves, case.position))]
        return not case.kept and any(position.mover() is case.seat for _, position in earlier)


def _sort_of_ending(case: Case) -> Hashable:
    """Describe what is at stake in a case, or return None if every move has the same result."""
    tree = case.tree()
    if not tree.has_results:
        return None
    valuation = Valuation(case, tree, uses_evaluation=False)
    values = sorted(valuation.value(child) for child in tree.root.children.values())
    if values[0] == values[-1]:
        return None
    soonest = min(len(leaf.line()) for leaf in tree.leaves if leaf.is_finished)
    return values[0] < 0, values[-1] > 0, min(soonest, 4), tree.has_estimates


@functools.lru_cache(maxsize=4)
def _random_matches(game: Game[Any]) -> list[Line]:
    rng = random.Random("matches")
    lines: list[Line] = []
    plies = 0
    while len(lines) < _MATCHES and plies < _MOST_PLIES:
        position, moves, line = game.start(), list[str](), Line()
        most = min(_LONGEST_MATCH, game.traits.max_moves)
        while position.mover() is not Mover.NOBODY and len(moves) < most:
            if position.mover() is Mover.CHANCE:
                move = draw_chance(game, position, rng)
            else:
                legal = position.moves()
                line += [(tuple(moves), position)] if len(legal) > 1 else []
                move = rng.choice(legal)
            moves.append(game.move_text(position, move))
            position = position.play(move)
        lines.append(line)
        plies += len(moves)
    return lines
