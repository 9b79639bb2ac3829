"""How a comparison is going, and its verdict in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from plyground_common.wording import brief, count
from plyground_server.identity import shown_names
from plyground_server.ratings.comparison import STALE_ROUNDS, Comparison, Verdict
from plyground_server.records import RankBy
from plyground_server.referee.tournament import Tournament


@dataclass(frozen=True)
class ComparisonResult:
    """Is `agent` stronger than `reference`? Elo and the record are from the agent's side."""

    verdict: Verdict
    elo: float
    elo_low: float
    elo_high: float
    matches: int
    distinct_matches: int
    wins: int
    draws: int
    losses: int
    pentanomial: list[int]  # With two seats, how many pairs scored 0, ½, 1, 1½ and 2 points.
    llr: float  # The log-likelihood ratio. The test ends when this leaves its bounds.
    llr_bounds: tuple[float, float]
    elo0: float
    elo1: float
    alpha: float
    beta: float
    normalized: bool
    agent: str
    reference: str
    game: str
    tournament: int
    sentence: str
    rank_by: RankBy  # What the verdict is about.
    utility: float  # The agent's mean utility, less the reference's.
    utility_low: float
    utility_high: float

    def __repr__(self) -> str:
        return self.sentence


def progress_line(comparison: Comparison) -> str:
    lower, upper = comparison.hypotheses.stops
    wins, draws, losses = comparison.record
    is_leaning_stronger = comparison.ratio >= 0
    share = comparison.ratio / (upper if is_leaning_stronger else lower)
    answer = "stronger" if is_leaning_stronger else "not stronger"
    return (
        f"{wins} won, {draws} drawn, {losses} lost: "
        f'{min(share, 1):.0%} of the evidence needed to say "{answer}".'
    )


def result_of(tournament: Tournament, comparison: Comparison) -> ComparisonResult:
    (one,), (other,) = tournament.field - tournament.references, tournament.references
    agent, reference = shown_names([(v.agent, v.label) for v in (one, other)]).values()
    game = tournament.settings.game
    elo, low, high = comparison.elo()
    utility, utility_low, utility_high = (round(u, 6) or 0.0 for u in comparison.utility())
    lower, upper = comparison.hypotheses.stops
    finding = _finding(comparison, agent, reference, brief(game))
    return ComparisonResult(
        verdict=comparison.verdict,
        elo=round(elo, 2),
        elo_low=round(low, 2),
        elo_high=round(high, 2),
        matches=comparison.matches,
        distinct_matches=comparison.distinct_matches,
        **comparison.record._asdict(),
        pentanomial=list(comparison.pairs),
        llr=round(comparison.ratio, 4),
        llr_bounds=(round(lower, 4), round(upper, 4)),
        **comparison.hypotheses.values(),
        agent=agent,
        reference=reference,
        game=game,
        tournament=tournament.id,
        sentence=" ".join([finding, *_caveats(comparison)]),
        rank_by=comparison.rank_by,
        utility=utility,
        utility_low=utility_low,
        utility_high=utility_high,
    )


class _Wording(NamedTuple):
    above: str  # What the agent does if it is ahead, as in "is stronger than".
    below: str
    difference: str
    interval: str
    hypotheses: str


def _finding(comparison: Comparison, one: str, other: str, game: str) -> str:
    test = comparison.hypotheses
    words = (_by_elo if comparison.rank_by is RankBy.ELO else _by_utility)(comparison)
    claim = {
        Verdict.STRONGER: f"{one} {words.above} {other} at {game}",
        Verdict.NOT_STRONGER: f"{one} {words.below} {other} at {game}",
        Verdict.INCONCLUSIVE: f"It is unsettled whether {one} {words.above} {other} at {game}",
    }[comparison.verdict]
    if not comparison.matches:
        return f"{claim}: no match was rated."
    rates = f"{test.alpha * 100:g}%"
    if test.alpha != test.beta:
        rates += f" and {test.beta * 100:g}%"
    wins, draws, losses = comparison.record
    copies = f" against {comparison.seats - 1} copies" if comparison.seats > 2 else ""
    return (
        f"{claim}: in {count(comparison.matches, 'match', 'matches')}{copies} "
        f"it won {wins:,}, drew {draws:,} and lost {losses:,}, "
        f"a difference of {words.difference} (95% interval {words.interval}; "
        f"sequential test of {words.hypotheses}, with error rates of {rates})."
    )


def _by_elo(comparison: Comparison) -> _Wording:
    test = comparison.hypotheses
    unit = "normalized Elo" if test.normalized else "Elo"
    elo, low, high = comparison.elo()
    below = "not stronger but weaker than" if test.elo1 > 0 > high else _below(test.elo1, unit)
    return _Wording(
        f"is {_above(test.elo0, unit)}",
        f"is {below}",
        f"{elo:+z.0f} Elo",
        f"{low:+z.0f} to {high:+z.0f}",
        f"{test.elo0:g} against {test.elo1:g} {unit}",
    )


def _by_utility(comparison: Comparison) -> _Wording:
    test = comparison.hypotheses
    least, most = comparison.utility_of(test.elo0), comparison.utility_of(test.elo1)
    lead, low, high = comparison.utility()
    above = f"earns over {least:.3g} more than" if least else "earns more than"
    if least < 0:
        above = f"earns under {-least:.3g} less, if at all, than"
    below = f"earns over {-most:.3g} less than" if most else "earns less than"
    if most > 0:
        below = "earns less than" if high < 0 else f"does not earn {most:.3g} more than"
    return _Wording(
        above,
        below,
        f"{lead:+z.2f} in mean utility",
        f"{low:+z.2f} to {high:+z.2f}",
        f"{least:.3g} against {most:.3g}",
    )


def _above(elo: float, unit: str) -> str:
    if elo < 0:
        return f"less than {-elo:g} {unit} weaker, if at all, than"
    return f"more than {elo:g} {unit} stronger than" if elo else "stronger than"


def _below(elo: float, unit: str) -> str:
    if elo > 0:
        return f"not stronger, by {elo:g} {unit} or more, than"
    return f"more than {-elo:g} {unit} weaker than" if elo else "weaker than"


def _caveats(comparison: Comparison) -> Iterator[str]:
    if comparison.forfeits:
        yield f"{comparison.forfeits:,} of them ended in a forfeit."
        if comparison.rank_by is RankBy.UTILITY:
            yield "What a seat gets after another's forfeit does not count."
    if comparison.distinct_matches < comparison.matches:
        yield f"Only {comparison.distinct_matches:,} of the matches differ, and only so many count."
    if comparison.verdict is not Verdict.INCONCLUSIVE or comparison.matches <= comparison.forfeits:
        return
    unit = "pair" if comparison.seats == 2 else "rotation"
    if comparison.is_stale:
        stale = count(STALE_ROUNDS, unit)
        yield f"The last {stale} brought no new match: vary them with --opening-plies."
    else:
        played = count(comparison.matches // comparison.seats, unit)
        yield f"It stopped at its cap of {played}: raise --rounds."
