"""Elo, fitted to all matches at once by maximum likelihood, so that their order never matters."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from plyground_common.errors import Refusal
from plyground_server.ratings.evidence import Array, Evidence, Indexes
from plyground_server.ratings.field_prior import FieldLikelihood
from plyground_server.ratings.fitted import Rating, Ratings
from plyground_server.ratings.likelihood import Likelihood, NoBestAdvantage
from plyground_server.ratings.places import likely_places
from plyground_server.ratings.scale import AVERAGE_ELO, ELO_PER_LOGIT, Z_95, Method
from plyground_server.ratings.structure import find_circle, groups_of, tiers_of
from plyground_server.ratings.totals import Record
from plyground_server.ratings.utilities import mean_utilities

_NAMES_SHOWN = 8  # Of each tier, in an error.


def fit_ratings(field: dict[int, str], evidence: Evidence, method: Method | None = None) -> Ratings:
    """`field` maps each player's id to its name, in the evidence's order, which breaks ties."""
    method, ids, records = method or Method(), list(field), evidence.records()
    groups, tiers = groups_of(evidence), tiers_of(evidence)
    anchor = ids.index(method.anchor) if method.anchor is not None else None
    if anchor is not None and not any(records[anchor]):
        raise Refusal(f"{field[ids[anchor]]} has no rated match, so it cannot be the anchor.")
    if not method.prior and not np.array_equal(groups, tiers):
        raise _no_finite_fit(list(field.values()), groups, tiers)

    everything = _fitted(evidence, groups, method, evidence.count)
    if isinstance(everything, FieldLikelihood):
        method = replace(method, spread=everything.spread)
    # A repeated match says nothing new, so intervals count only the distinct matches.
    distinct = everything
    if evidence.repeats:
        distinct = _fitted(evidence, groups, method, evidence.count * evidence.distinct_share())
    covariance = distinct.covariance()

    scores, players = evidence.scores(), slice(len(ids))
    utilities = mean_utilities(ids, evidence, method.hidden) if method.with_utilities else {}
    origins, baselines, bases = _scales(scores, groups, anchor, method.anchor_elo)
    elos, centres = (
        bases + ELO_PER_LOGIT * (fit.strengths[players] - origins @ fit.strengths[players])
        for fit in (everything, distinct)
    )
    contrasts = np.eye(len(ids)) - baselines
    margins = Z_95 * ELO_PER_LOGIT * np.sqrt(np.sum(contrasts @ covariance * contrasts, axis=1))
    lows, highs = np.minimum(elos, centres) - margins, np.maximum(elos, centres) + margins

    order = _ranking(groups, elos)
    is_listed = ~np.isin(ids, list(method.hidden)) & ~np.isnan(scores) & method.with_places
    # A prior for the whole field also compares players that no matches link.
    comparable = 0 if method.spread else groups
    places = _places(distinct.strengths, covariance, np.where(is_listed, comparable, -1))
    group_numbers, tier_numbers = (_numbered(labels, order, records) for labels in (groups, tiers))
    by_seat = evidence.records_by_seat()
    by_version = {}
    for one, below in zip(order, [*order[1:], None], strict=False):
        superiority = None
        if below is not None and groups[one] == groups[below]:
            variance = covariance[one, one] + covariance[below, below] - 2 * covariance[one, below]
            lead = distinct.strengths[one] - distinct.strengths[below]
            superiority = NormalDist().cdf(float(lead) / math.sqrt(variance))
        figures = (float(elos[one]), float(lows[one]), float(highs[one]))
        by_version[ids[one]] = Rating(
            *figures,
            records[one],
            by_seat[one],
            group_numbers[one],
            tier_numbers[one],
            superiority,
            score=None if math.isnan(scores[one]) else float(scores[one]),
            utility=utilities.get(ids[one]),
            **places.get(one, {}),
        )
    matches = evidence.matches
    return Ratings(
        by_version,
        seat_advantages=(ELO_PER_LOGIT * everything.strengths[len(ids) :]).tolist(),
        matches=matches,
        distinct_matches=matches - sum(evidence.repeats.values()),
        circle=[ids[player] for player in find_circle(evidence)],
        spread=method.spread,
    )


def _fitted(evidence: Evidence, groups: Indexes, method: Method, counts: Array) -> Likelihood:
    fixed = method.first_move_advantage if evidence.comparisons.match.size else 0.0
    advantage = None if fixed is None else fixed / ELO_PER_LOGIT
    if method.spread or method.estimates_spread:
        return FieldLikelihood(evidence, groups, advantage, counts, method.spread)
    try:
        return Likelihood(evidence, groups, method.prior, advantage, counts)
    except NoBestAdvantage:
        raise Refusal(
            "With no prior, these results do not settle what the first move is worth. "
            "Set prior above 0, or fix the first-move advantage at 0."
        ) from None


def _scales(
    scores: Array, groups: Indexes, anchor: int | None, anchor_elo: float
) -> tuple[Array, Array, Array]:
    """Choose what each player is measured from: an average of its group, or the anchor.

    Returns the weights of the average for its rating, the weights of the average for its
    interval, and the Elo that the first average is given.
    """
    together = groups[:, None] == groups
    # A player that won or lost every match could have any rating, so it is left out of the
    # average. Otherwise its uncertainty would widen everyone's interval.
    is_bound = np.isin(scores, (0, 1))
    settled = together & ~is_bound
    sizes = settled.sum(axis=1, keepdims=True)
    origins = np.where(sizes > 0, settled, together)
    # One player alone in the average would be measured against itself, with no uncertainty.
    baselines = np.where(sizes > 1, settled, together & (together.sum(axis=1) > 1))
    bases = np.full(len(groups), AVERAGE_ELO)
    if anchor is not None:
        its_group, alone = together[anchor], np.arange(len(groups)) == anchor
        origins[its_group], bases[its_group] = alone, anchor_elo
        if not is_bound[anchor]:
            baselines[its_group] = alone
    origin, baseline = (m / m.sum(axis=1, keepdims=True).clip(1) for m in (origins, baselines))
    return origin, baseline, bases


def _places(strengths: Array, covariance: Array, groups: Indexes) -> dict[int, dict[str, int]]:
    """The fields of each player's `Rating` that bound its place. Group -1 gets none."""
    fields = {}
    for group in set(groups.tolist()) - {-1}:
        members = np.flatnonzero(groups == group)
        found = likely_places(strengths[members], covariance[np.ix_(members, members)])
        for player, (best, worst) in zip(members.tolist(), found, strict=True):
            fields[player] = {"best_place": best, "worst_place": worst}
    return fields


def _ranking(groups: Indexes, elos: Array) -> list[int]:
    """The largest group comes first, and players with no rated match last."""
    sizes = np.bincount(groups)[groups]
    return sorted(
        range(len(groups)), key=lambda i: (-sizes[i], groups[i], -round(float(elos[i]), 6))
    )


def _numbered(labels: Indexes, order: Sequence[int], records: Sequence[Record]) -> dict[int, int]:
    numbers: dict[int, int] = {}
    return {
        player: numbers.setdefault(labels[player], len(numbers) + 1) if any(records[player]) else 0
        for player in order
    }


def _no_finite_fit(names: Sequence[str], groups: Indexes, tiers: Indexes) -> Refusal:
    lines = []
    is_split = np.isin(groups, groups[groups != tiers])
    for number, tier in enumerate(np.unique(tiers[is_split]), 1):
        members = [name for name, own in zip(names, tiers, strict=True) if own == tier]
        more = f" and {len(members) - _NAMES_SHOWN} more" if len(members) > _NAMES_SHOWN else ""
        lines.append(f"\n  {number}. {', '.join(members[:_NAMES_SHOWN])}{more}")
    return Refusal(
        f"With no prior there are no finite ratings: these {len(lines)} tiers are linked only by "
        f"wins or only by losses. Set prior above 0.{''.join(lines)}"
    )
