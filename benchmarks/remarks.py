"""How often `run` and `check` remark on correct agents, and how often on one with a bug."""

import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.figures import Figure
from plyground_agents import Agent, Report, Turn
from plyground_agents.builtin.sparring import SparringPartner
from plyground_app.remarking.advice import Subject
from plyground_app.remarking.evidence import Evidence
from plyground_app.remarking.remarks import Remark
from plyground_app.remarking.significance import FALSE_ALARM_RATE
from plyground_games import Game, Move, Mover, load_game
from plyground_games.outcomes import Outcome, PlayedMove, SearchReport
from plyground_games.untimed_match import UntimedMatch
from plyground_server.identity import Version
from plyground_server.records import Attempt, Fixture

RUNS = 1000
CHECKS = 100


class Field(NamedTuple):
    """A simulated tournament. Strengths and advantages are in log-odds."""

    agents: int
    rounds: int
    advantage: float = 0.0  # The first seat's.
    references: int = 0
    repeats: bool = False  # Whether every round repeats the first, move for move.
    handicap: float = 0.0  # What the bug of agent 0 costs it in the second seat.

    def __str__(self) -> str:
        against = f" against {self.references} references" if self.references else ""
        rounds = f"{self.rounds} {'identical ' if self.repeats else ''}rounds"
        first = 1 / (1 + math.exp(-self.advantage))
        return f"{self.agents} agents{against}, {rounds}, a first seat worth {first:.0%}"


def measure() -> Iterator[Figure]:
    for advantage in (0.0, 1.0, 3.0):
        fields = [Field(3, 50, advantage), Field(6, 10, advantage), Field(300, 5, advantage, 3)]
        fields.append(Field(4, 50, advantage, repeats=True))
        for field in fields:
            runs = RUNS // 10 if field.agents > 100 else RUNS
            rate = fmean(bool(simulated_remarks(field, seed)) for seed in range(runs))
            yield _false_alarms(f"Remark on any agent of {field}, in {runs:,} runs", rate)
    for rounds in (5, 10, 20):
        field = Field(6, rounds, advantage=0.3, handicap=7)
        found = [{each.agent for each in simulated_remarks(field, seed)} for seed in range(RUNS)]
        yield Figure(
            f"Find the weak seat in {field}", f"{fmean('0' in names for names in found):.0%}"
        )
        rate = fmean(bool(names - {"0"}) for names in found)
        yield _false_alarms("Remark on one of its opponents", rate)
    for name, evaluations in _EVALUATIONS.items():
        yield from _measure_checks(load_game(name), evaluations)


def _false_alarms(work: str, rate: float) -> Figure:
    return Figure(work, f"{rate:.1%}", f"at most {FALSE_ALARM_RATE:.0%}", rate <= FALSE_ALARM_RATE)


def simulated_remarks(field: Field, seed: int) -> list[Remark]:
    """Draw results by Bradley and Terry's model. Each round's opening favours one seat."""
    rng, evidence, game = random.Random(seed), Evidence(), load_game("tictactoe")
    versions = [Version(id, str(id), "") for id in range(field.agents + field.references)]
    strengths = [rng.gauss(0, 1.5) for _ in versions]
    agents, references = versions[: field.agents], versions[field.agents :]
    pairs = (
        itertools.product(agents, references) if references else itertools.combinations(agents, 2)
    )
    lineups = [lineup for pair in pairs for lineup in (pair, pair[::-1])]
    ids = itertools.count(1)
    for round in range(1, field.rounds + 1):
        if field.repeats:
            rng.seed(seed)
        opening = rng.gauss(field.advantage, 0.5)
        for first, second in lineups:
            lead = opening + strengths[first.id] - strengths[second.id]
            lead += field.handicap * (second.id == 0)
            utility = 1 if rng.random() < 1 / (1 + math.exp(-lead)) else -1
            outcome = Outcome.of(game.traits, (utility, -utility))
            # The text only tells matches apart. No rules can follow it, so none is replayed.
            moves = [PlayedMove(str(rng.random()), Mover.FIRST)]
            evidence.note(Attempt(next(ids), 1, Fixture(round, (first, second)), outcome, moves, 0))
    return evidence.remarks(game, dict.fromkeys(agents, Subject(is_python=False)))


Evaluation = Callable[[Game[Any], Any, Mover], float]


def own_side(game: Game[Any], position: Any, seat: Mover) -> float:
    return game.evaluate(position) * (1 if seat is Mover.FIRST else -1)


def first_side(game: Game[Any], position: Any, seat: Mover) -> float:
    """This has the bug: it ignores the seat."""
    return game.evaluate(position)


def discs(game: Game[Any], position: Any, seat: Mover) -> float:
    lead: int = position.mine.bit_count() - position.theirs.bit_count()
    return lead if position.mover() is seat else -lead


def optimist(game: Game[Any], position: Any, seat: Mover) -> float:
    return own_side(game, position, seat) + 500


def noise(game: Game[Any], position: Any, seat: Mover) -> float:
    return random.Random(game.state(position)).uniform(-1, 1)


_EVALUATIONS: dict[str, list[Evaluation]] = {
    "othello": [own_side, discs, optimist, noise, first_side],
    "connect4": [own_side, optimist, noise, first_side],
}


@dataclass
class Searcher(Agent):
    """A plain minimax, which reports raw evaluations and 100,000 for a win."""

    evaluation: Evaluation
    depth: int = 2

    def choose(self, turn: Turn) -> Move:
        values = {
            move: self._value(turn, turn.position.play(move), self.depth - 1) for move in turn.moves
        }
        turn.report = Report(max(values.values()), self.depth)
        return max(values, key=values.__getitem__)

    def _value(self, turn: Turn, position: Any, depth: int) -> float:
        assert turn.game
        if position.mover() is Mover.NOBODY:
            return 100_000 * float(position.utilities()[turn.seat])
        if not depth:
            return self.evaluation(turn.game, position, turn.seat)
        best = max if position.mover() is turn.seat else min
        return best(self._value(turn, position.play(move), depth - 1) for move in position.moves())


def _measure_checks(game: Game[Any], evaluations: Sequence[Evaluation]) -> Iterator[Figure]:
    for evaluation in evaluations:
        began = time.process_time()
        checks = [checked(game, Searcher(evaluation), seed) for seed in range(CHECKS)]
        played = time.process_time()
        rate = fmean(bool(remarks_on(game, evidence)) for evidence in checks)
        share = (time.process_time() - played) / (played - began)
        work = f"Remark on {evaluation.__name__} in {game}, in {CHECKS} checks"
        if evaluation is first_side:
            yield Figure(work, f"{rate:.0%}, for {share:.1%} more CPU than the matches took")
        else:
            yield _false_alarms(work, rate)


_CHECKED, _PARTNER = Version(1, "mine", ""), Version(2, "partner", "")


def checked(game: Game[Any], agent: Agent, seed: int) -> Evidence:
    """Play the matches of a default check in this process."""
    rng, evidence = random.Random(seed), Evidence()
    for round in (1, 2):
        opening_seed = rng.random()
        for seated in ((_CHECKED, _PARTNER), (_PARTNER, _CHECKED)):
            agents = [agent if each is _CHECKED else SparringPartner() for each in seated]
            match = _played(game, agents, random.Random(opening_seed))
            assert match.outcome
            fixture = Fixture(round, seated)
            evidence.note(Attempt(1, 1, fixture, match.outcome, match.moves, game.opening_plies))
    return evidence


def remarks_on(game: Game[Any], evidence: Evidence) -> list[Remark]:
    return evidence.remarks(game, {_CHECKED: Subject(is_python=True)})


def _played(game: Game[Any], agents: Sequence[Agent], rng: random.Random) -> UntimedMatch:
    match = UntimedMatch(game)
    for _ in range(game.opening_plies):
        match.play(rng.choice(match.legal_moves()))
    while not match.outcome:
        turn = Turn(
            game=game,
            seat=match.mover,
            number=match.turn_number,
            view="",
            state=match.state(),
            move_texts=(),
            history=(),
            seed=rng.getrandbits(32),
            deadline=time.monotonic() + 60,
        )
        choice = agents[turn.seat].choose(turn)
        report = SearchReport(**vars(turn.report)) if turn.report else None
        match.play_text(turn.text_of(choice), report)
    return match
