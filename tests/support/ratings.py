"""Made-up results."""

from collections import Counter

from plyground_games.outcomes import Result
from plyground_server.ratings.elo import fit_ratings
from plyground_server.ratings.evidence import evidence_of
from plyground_server.ratings.scale import Method

WIN, LOSS, DRAW = Result.FIRST_WINS, Result.SECOND_WINS, Result.DRAW


def fit(ids, totals, repeats=(), **method):
    evidence = evidence_of(list(ids), totals, Counter(dict(repeats)))
    return fit_ratings({id: str(id) for id in ids}, evidence, Method(**method))


def play(rng, lead, draw_share):
    """A match whose first seat is so many Elo ahead."""
    score = 1 / (1 + 10 ** (-lead / 400))
    draws = draw_share * 2 * min(score, 1 - score)
    return rng.choices([WIN, DRAW, LOSS], [score - draws / 2, draws, 1 - score - draws / 2])[0]
