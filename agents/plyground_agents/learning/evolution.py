"""`evolve`: a genetic algorithm whose fitness comes from self-play."""

import json
import random
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from plyground_agents.learning.duels import Duel, play_duel
from plyground_agents.learning.genomes import Coding, Genes
from plyground_agents.learning.model import Model
from plyground_agents.learning.workshop import Workshop
from plyground_games import Game

_ELITE_SHARE = 0.125
_CONTESTANTS = 3  # The fittest of so many becomes a parent.
_BLEND = 0.25  # How far beyond its parents a child's gene may lie, as a share of their distance.
_MUTATION_RATE = 0.4
# Beside genes of about 1. With less, luck would outweigh what sets a generation's players apart.
_FIRST_MUTATION, _LAST_MUTATION = 0.7, 0.4
_PEERS, _CHAMPIONS = 2, 2  # The opponents of a generation.
_RECENT_CHAMPIONS = 8
_YARDSTICK_PAIRS = 20
_PAIRS_IN_A_JOB = 10


@dataclass(frozen=True)
class Evolution:
    generations: int
    population: int
    rounds: int  # Pairs against each opponent.
    depth: int
    hidden: int  # 0 to evolve feature weights.
    seed: str


class Evolved(NamedTuple):
    model: Model
    scores: list[float]  # Each generation's champion's, against the game's own evaluation.
    score: float  # The model's.
    matches: int  # Behind each score.


def evolve(game: Game[Any], plan: Evolution, shop: Workshop) -> Evolved:
    arena = _Arena(game, plan, shop)
    population = arena.rng("start").normal(size=(plan.population, arena.coding.length))
    champions, scores = list[Genes](), list[float]()
    if shop.has("state.json"):
        population, champions, scores = json.loads(shop.read("state.json"))
        population, champions = np.array(population), list(np.array(champions))
    with shop.progress("Evolving", plan.generations - len(scores), "generations") as advance:
        for generation in range(len(scores), plan.generations):
            rng = arena.rng(generation)
            recent = champions[-_RECENT_CHAMPIONS:]
            opponents = [*_some(list(population), _PEERS, rng), *_some(recent, _CHAMPIONS, rng)]
            fitness = arena.fitness(list(population), opponents, plan.rounds, generation)
            champions.append(population[np.argmax(fitness)])
            scores.append(arena.against_yardstick(champions[-1]))
            mutation = np.geomspace(_FIRST_MUTATION, _LAST_MUTATION, plan.generations)[generation]
            population = next_generation(population, fitness, mutation, rng)
            state = [population.tolist(), np.array(champions).tolist(), scores]
            shop.keep("state.json", json.dumps(state).encode())
            advance(1)
    # One champion may only have been lucky. In their mean, luck cancels and what is shared stays.
    winner = np.mean([population.mean(axis=0), *champions[-_RECENT_CHAMPIONS:]], axis=0)
    score = arena.against_yardstick(winner)
    return Evolved(arena.coding.model(winner), scores, score, 2 * _YARDSTICK_PAIRS)


def next_generation(
    population: Genes, fitness: list[float], mutation: float, rng: np.random.Generator
) -> Genes:
    ranked = population[np.argsort(np.negative(fitness), kind="stable")]
    elite = ranked[: max(1, round(_ELITE_SHARE * len(ranked)))]
    shape = (len(ranked) - len(elite), ranked.shape[1])
    # Selection: a lower place is a fitter one.
    mothers, fathers = ranked[rng.integers(len(ranked), size=(2, shape[0], _CONTESTANTS)).min(-1)]
    children = mothers + rng.uniform(-_BLEND, 1 + _BLEND, shape) * (fathers - mothers)
    children += rng.normal(0, mutation, shape) * (rng.random(shape) < _MUTATION_RATE)
    # Only the genes' proportions matter, and mutation needs them to keep one size.
    children /= np.sqrt(np.mean(np.square(children), axis=1, keepdims=True))
    return np.concatenate([elite, children])


def _some(choices: list[Genes], most: int, rng: np.random.Generator) -> list[Genes]:
    return [choices[place] for place in rng.permutation(len(choices))[:most]]


class _Arena:
    def __init__(self, game: Game[Any], plan: Evolution, shop: Workshop) -> None:
        self._game, self._plan, self._shop = game, plan, shop
        self.coding = Coding(game, plan.hidden)

    def rng(self, purpose: object) -> np.random.Generator:
        return np.random.default_rng(random.Random(f"{self._plan.seed} {purpose}").getrandbits(64))

    def fitness(
        self, players: list[Genes], opponents: list[Genes], pairs: int, occasion: object
    ) -> list[float]:
        """All meet the same opponents from the same openings, so that luck falls on them alike."""
        rivals = list(map(self.coding.model, opponents))
        duels = [
            self._duel(model, rival, f"{occasion} {place}", pairs)._replace(counts_margins=True)
            for model in map(self.coding.model, players)
            for place, rival in enumerate(rivals)
        ]
        shares = np.reshape(list(self._shop.workers.map(play_duel, duels)), (len(players), -1))
        return list(shares.mean(axis=1))

    def against_yardstick(self, genes: Genes) -> float:
        """For the record only: fitness never sees it."""
        model, jobs = self.coding.model(genes), range(_YARDSTICK_PAIRS // _PAIRS_IN_A_JOB)
        duels = [self._duel(model, None, f"yardstick {job}", _PAIRS_IN_A_JOB) for job in jobs]
        return fmean(self._shop.workers.map(play_duel, duels))

    def _duel(self, model: Model, opponent: Model | None, occasion: str, pairs: int) -> Duel:
        openings = [f"{self._plan.seed} {occasion} {pair}" for pair in range(pairs)]
        return Duel(self._game, self._plan.depth, model, opponent, openings)
