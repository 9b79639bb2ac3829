"""How a comparison is going, and its verdict in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from plyground_common.wording import brief, count
from plyground_server.identity import shown_names
from plyground_server.ratings.comparison import STALE_PAIRS, Comparison, Verdict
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
    pentanomial: list[int]  # How many pairs of matches scored 0, ½, 1, 1½ and 2 points.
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
    )


def _finding(comparison: Comparison, one: str, other: str, game: str) -> str:
    test = comparison.hypotheses
    unit = "normalized Elo" if test.normalized else "Elo"
    above, below = _above(test.elo0, unit), _below(test.elo1, unit)
    if test.elo1 > 0 > comparison.elo()[2]:
        below = "not stronger but weaker than"
    claim = {
        Verdict.STRONGER: f"{one} is {above} {other} at {game}",
        Verdict.NOT_STRONGER: f"{one} is {below} {other} at {game}",
        Verdict.INCONCLUSIVE: f"It is unsettled whether {one} is {above} {other} at {game}",
    }[comparison.verdict]
    if not comparison.matches:
        return f"{claim}: no match was rated."
    rates = f"{test.alpha * 100:g}%"
    if test.alpha != test.beta:
        rates += f" and {test.beta * 100:g}%"
    wins, draws, losses = comparison.record
    elo, low, high = comparison.elo()
    return (
        f"{claim}: in {count(comparison.matches, 'match', 'matches')} "
        f"it won {wins:,}, drew {draws:,} and lost {losses:,}, "
        f"a difference of {elo:+z.0f} Elo (95% interval {low:+z.0f} to {high:+z.0f}; "
        f"sequential test of {test.elo0:g} against {test.elo1:g} {unit}, "
        f"with error rates of {rates})."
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
    if comparison.distinct_matches < comparison.matches:
        yield f"Only {comparison.distinct_matches:,} of the matches differ, and only so many count."
    if comparison.verdict is not Verdict.INCONCLUSIVE or comparison.matches <= comparison.forfeits:
        return
    if comparison.is_stale:
        yield f"The last {STALE_PAIRS} pairs brought no new match: vary them with --opening-plies."
    else:
        yield f"It stopped at its cap of {count(sum(comparison.pairs), 'pair')}: raise --rounds."
