"""Finds what ratings cannot show: which players can be compared, and results in a circle."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.evidence import Evidence, Indexes

Edges = NDArray[np.bool_]


def groups_of(evidence: Evidence) -> Indexes:
    """Label each player's group: the players that a chain of matches links to it."""
    return _components(evidence.met > 0)


def tiers_of(evidence: Evidence) -> Indexes:
    """Label each player's tier: players that took points from each other, even indirectly.

    Between two tiers every match went one way, so the results set no limit on their distance.
    """
    return _components(evidence.won + evidence.drawn > 0)


def find_circle(evidence: Evidence) -> list[int]:
    """Find players of whom each clearly beat the next, and the last beat the first, if any."""
    # Among many pairings some look clear by chance, so the threshold has a Bonferroni correction.
    threshold = NormalDist().inv_cdf(1 - 0.05 / max(2, np.count_nonzero(evidence.met) / 2))
    won = evidence.won
    beats: Edges = won - won.T > threshold * np.sqrt(won + won.T)
    labels = _components(beats)
    inside = beats & (labels[:, None] == labels)
    if not inside.any():
        return []
    start = int(inside.any(axis=1).argmax())
    paths, seen = [[start]], {start}
    for path in paths:  # Breadth first, to find a short circle.
        if inside[path[-1], start]:
            break
        beaten = [int(player) for player in np.flatnonzero(inside[path[-1]]) if player not in seen]
        seen.update(beaten)
        paths += [[*path, player] for player in beaten]
    return path


def _components(edges: Edges) -> Indexes:
    """Label each strongly connected component by the number of its first player."""
    reach = edges | np.eye(len(edges), dtype=bool)
    while edges.any() and not reach.all():
        steps = reach.astype(np.float32)
        reach, before = steps @ steps > 0, reach
        if np.array_equal(reach, before):
            break
    return (reach & reach.T).argmax(axis=1) if len(reach) else np.zeros(0, dtype=np.int64)
