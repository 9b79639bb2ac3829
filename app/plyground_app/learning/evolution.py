"""`evolve`: a genetic algorithm whose fitness comes from self-play."""

import json
import random
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from plyground_agents.learning.duels import Duel, play_duel
from plyground_agents.learning.genomes import GeneCoding, Genes, next_generation
from plyground_agents.search.models import Model, Weights
from plyground_app.drawing.chart import Panel, chart
from plyground_app.events import progress
from plyground_app.learning.runs import Learned, LearningRun, learning_run
from plyground_app.learning.settings import EvolveSettings
from plyground_games import SpecError

# The size of a mutation, where genes are about 1. With smaller mutations, a generation's players
# would differ by less than their luck.
_FIRST_MUTATION, _LAST_MUTATION = 0.7, 0.4
_PEERS, _CHAMPIONS = 2, 2  # A generation's opponents.
_RECENT_CHAMPIONS = 8
_BASELINE_PAIRS = 20  # Pairs of matches against the game's own evaluation.
_PAIRS_IN_A_JOB = 10


@dataclass(frozen=True)
class FeatureWeight:
    feature: str
    evolved: float
    hand_written: float


@dataclass(frozen=True)
class Evolved(Learned):
    score: float  # The model's score against the game's own evaluation.
    scores: list[float]  # The same for each generation's champion.
    matches: int  # The matches behind each score.
    weights: list[FeatureWeight]  # Empty for a network.


def evolve(settings: EvolveSettings) -> Evolved:
    matches, weights = 2 * _BASELINE_PAIRS, []
    with learning_run("evolve", settings) as run:
        breeder = _Breeder(run, settings)
        model, scores = breeder.breed()
        score = breeder.baseline_score(model)
        files = run.save(model, chart(f"Evolving {run.game.spec}", [_panel(scores, matches)]))
    if isinstance(model, Weights):
        pairs = zip(run.game.weights.items(), model.values, strict=True)
        weights = [FeatureWeight(name, evolved, own) for (name, own), evolved in pairs]
    return Evolved(*files, score, scores, matches, weights)


class _Breeder:
    def __init__(self, run: LearningRun, settings: EvolveSettings) -> None:
        self._run, self._settings = run, settings
        self._coding = GeneCoding(run.game, settings.hidden)

    def breed(self) -> tuple[Model, list[float]]:
        """Return the evolved model, and the baseline score of each generation's champion."""
        generations, checkpoint = self._settings.generations, self._run.folder / "state.json"
        shape = (self._settings.population, self._coding.length)
        population = self._rng("start").normal(size=shape)
        champions, scores = list[Genes](), list[float]()
        if checkpoint.exists():
            population, champions, scores = json.loads(checkpoint.read_bytes())
            population, champions = np.array(population), list(np.array(champions))
        if population.shape != shape:
            raise SpecError(
                f"The game's features have changed since the work in {self._run.folder} began. "
                "Delete that folder to start again."
            )
        mutations = np.geomspace(_FIRST_MUTATION, _LAST_MUTATION, generations)
        with progress("Evolving", generations - len(scores), "generations") as advance:
            for generation in range(len(scores), generations):
                rng = self._rng(generation)
                opponents = _sample(list(population), _PEERS, rng)
                opponents += _sample(champions[-_RECENT_CHAMPIONS:], _CHAMPIONS, rng)
                fitness = self._fitness(population, opponents, generation)
                champions.append(population[np.argmax(fitness)])
                scores.append(self.baseline_score(self._coding.model(champions[-1])))
                population = next_generation(population, fitness, mutations[generation], rng)
                state = [population.tolist(), np.array(champions).tolist(), scores]
                self._run.checkpoint(checkpoint.name, json.dumps(state).encode())
                advance(1)
        # One champion may only have been lucky. Averaging several cancels their luck.
        result = np.mean([population.mean(axis=0), *champions[-_RECENT_CHAMPIONS:]], axis=0)
        return self._coding.model(result), scores

    def baseline_score(self, model: Model) -> float:
        """The score against the game's own evaluation. It is reported, and is not in fitness."""
        jobs = range(_BASELINE_PAIRS // _PAIRS_IN_A_JOB)
        # The label seeds the openings, so changing it would change every run's scores.
        duels = [self._duel(model, None, f"yardstick {job}", _PAIRS_IN_A_JOB) for job in jobs]
        return fmean(self._run.map(play_duel, duels))

    def _fitness(self, players: Genes, opponents: list[Genes], generation: int) -> list[float]:
        """All players meet the same opponents from the same openings, so their luck is alike."""
        rivals, pairs = list(map(self._coding.model, opponents)), self._settings.rounds
        duels = [
            self._duel(model, rival, f"{generation} {place}", pairs)._replace(counts_margins=True)
            for model in map(self._coding.model, players)
            for place, rival in enumerate(rivals)
        ]
        shares = np.reshape(list(self._run.map(play_duel, duels)), (len(players), -1))
        return list(shares.mean(axis=1))

    def _duel(self, model: Model, opponent: Model | None, label: str, pairs: int) -> Duel:
        openings = [f"{self._settings.seed} {label} {pair}" for pair in range(pairs)]
        return Duel(self._run.game, self._settings.depth, model, opponent, openings)

    def _rng(self, label: object) -> np.random.Generator:
        seed = random.Random(f"{self._settings.seed} {label}").getrandbits(64)
        return np.random.default_rng(seed)


def _sample(choices: list[Genes], most: int, rng: np.random.Generator) -> list[Genes]:
    return [choices[place] for place in rng.permutation(len(choices))[:most]]


def _panel(scores: list[float], matches: int) -> Panel:
    lines = {"champion": [100 * score for score in scores], "even": [50.0] * len(scores)}
    title = f"{matches} matches against the hand-written evaluation"
    return Panel(title, "generation", "score, %", range(1, len(scores) + 1), lines)
