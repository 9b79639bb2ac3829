"""OpenSpiel's own Monte Carlo tree search."""

import pyspiel


def make_bot(game, seed):
    evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=seed)
    return pyspiel.MCTSBot(game, evaluator, 2.0, 500, 100, True, seed, False)
