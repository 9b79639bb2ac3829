"""What `tune` found."""

from dataclasses import dataclass
from pathlib import Path

from plyground_app.tournaments.comparisons import ComparisonResult
from plyground_app.tuning.ranges import Interval, Range
from plyground_app.tuning.search import Search
from plyground_app.tuning.subject import Subject
from plyground_common.options import written
from plyground_server.ratings.comparison import Verdict

_NEAR_AN_END = 0.03  # As a share of the range.


@dataclass(frozen=True)
class TunedOption:
    """The values are text, as in an agent's spec."""

    name: str
    original: str | None  # None if it has no value, or that is not known.
    tuned: str
    is_at_an_end: bool  # If so, a better value may lie outside the range.


@dataclass(frozen=True)
class Tuned:
    agent: str  # The one to use: the tuned agent if its gain is proven, and otherwise the original.
    is_gain_proven: bool
    tuned: str
    original: str
    options: list[TunedOption]
    game: str
    steps: int
    matches: int  # This and the next three are of the search, without the comparison.
    distinct_matches: int
    forfeits: int
    seconds: float
    comparison: ComparisonResult | None  # None if the search ended at the original's values.
    plot: str


def result_of(
    subject: Subject, search: Search, comparison: ComparisonResult | None, game: str, plot: Path
) -> Tuned:
    best = search.optimiser.best()
    tuned = subject.text_with(best)
    is_proven = comparison is not None and comparison.verdict is Verdict.STRONGER
    return Tuned(
        agent=tuned if is_proven else subject.text,
        is_gain_proven=is_proven,
        tuned=tuned,
        original=subject.text,
        options=[_option(subject, each, best[each.name]) for each in subject.ranges],
        game=game,
        steps=len(search.steps),
        matches=search.matches,
        distinct_matches=sum(step.distinct_matches for step in search.steps),
        forfeits=sum(step.forfeits for step in search.steps),
        seconds=round(search.seconds, 1),
        comparison=comparison,
        plot=str(plot),
    )


def _option(subject: Subject, range: Range, tuned: str) -> TunedOption:
    own = subject.own_value(range.name)
    share = range.share_of(float(tuned)) if isinstance(range, Interval) else 0.5
    is_at_an_end = min(share, 1 - share) <= _NEAR_AN_END
    return TunedOption(range.name, None if own is None else written(own), tuned, is_at_an_end)
