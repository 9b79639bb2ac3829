"""Made-up results."""

from collections import Counter

from plyground_games.outcomes import Result
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.scale import Method
from plyground_server.ratings.totals import Rotation

WIN, LOSS, DRAW = Result.FIRST_WINS, Result.SECOND_WINS, Result.DRAW


PLACES = {WIN: (1, 2), LOSS: (2, 1), DRAW: (1, 1), Result.BOTH_FORFEIT: (2, 2)}


def pair_of(one, other, one_first, other_first):
    """Two versions' results from each seat. None stands for a match that is still to play."""
    matches = [((one, other), one_first), ((other, one), other_first)]
    return Rotation.of((lineup, PLACES[result], (0, 0)) for lineup, result in matches if result)


def fit(ids, totals, repeats=(), seats=2, **method):
    evidence = evidence_of(list(ids), seats, totals, Counter(dict(repeats)))
    return fit_ratings({id: str(id) for id in ids}, evidence, Method(**method))


def play(rng, lead, draw_share):
    """A match whose first seat is so many Elo ahead."""
    score = 1 / (1 + 10 ** (-lead / 400))
    draws = draw_share * 2 * min(score, 1 - score)
    return rng.choices([WIN, DRAW, LOSS], [score - draws / 2, draws, 1 - score - draws / 2])[0]
