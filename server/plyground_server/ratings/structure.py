"""What one number for each player cannot show: who can be compared, and results in a circle."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from plyground_server.ratings.evidence import Evidence, Places

Edges = NDArray[np.bool_]


def groups_of(evidence: Evidence) -> Places:
    """Labels alike the players that any chain of matches links."""
    return _components(evidence.met > 0)


def tiers_of(evidence: Evidence) -> Places:
    """Labels alike those that have taken points from each other, directly or through others.

    Between two tiers every match went one way, so the results set no limit on their distance.
    """
    return _components(evidence.won + evidence.drawn > 0)


def find_circle(evidence: Evidence) -> list[int]:
    """Players of whom each clearly beat the next, and the last the first. Mostly there are none."""
    # Among many pairings, some look clear by chance. So the more there are, the clearer they must.
    clear = NormalDist().inv_cdf(1 - 0.05 / max(2, np.count_nonzero(evidence.met) / 2))
    won = evidence.won
    beats: Edges = won - won.T > clear * np.sqrt(won + won.T)
    labels = _components(beats)
    inside = beats & (labels[:, None] == labels)
    if not inside.any():
        return []
    start = int(inside.any(axis=1).argmax())
    paths, seen = [[start]], {start}
    for path in paths:  # Breadth first, for a short one.
        if inside[path[-1], start]:
            break
        beaten = [int(player) for player in np.flatnonzero(inside[path[-1]]) if player not in seen]
        seen.update(beaten)
        paths += [[*path, player] for player in beaten]
    return path


def _components(edges: Edges) -> Places:
    """For each player, the first of those that it can both reach and be reached from."""
    reach = edges | np.eye(len(edges), dtype=bool)
    while edges.any() and not reach.all():
        steps = reach.astype(np.float32)
        reach, before = steps @ steps > 0, reach
        if np.array_equal(reach, before):
            break
    return (reach & reach.T).argmax(axis=1) if len(reach) else np.zeros(0, dtype=np.int64)
