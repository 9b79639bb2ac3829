"""How a comparison is going, and its verdict in words."""

from plyground_cli.output import Format, show, show_csv, show_json
from plyground_games.wording import brief, count
from plyground_server.identity import shown_names
from plyground_server.ratings.comparison import STALE_PAIRS, Comparison, Verdict
from plyground_server.referee.tournament import Tournament


def progress_line(comparison: Comparison) -> str:
    lower, upper = comparison.hypotheses.stops
    return (
        "{} won, {} drawn, {} lost. ".format(*comparison.record)
        + f"Evidence {comparison.ratio:+.2f}; it ends at {lower:+.2f} or {upper:+.2f}."
    )


def show_verdict(tournament: Tournament, comparison: Comparison, format: Format) -> None:
    (one,), (other,) = tournament.field - tournament.references, tournament.references
    names = list(shown_names([(v.agent, v.label) for v in (one, other)]).values())
    game, (elo, low, high) = tournament.settings.game, comparison.elo()
    sentence = " ".join(
        [_finding(comparison, names[0], names[1], brief(game)), *_doubts(comparison)]
    )
    if format is Format.TABLE:
        show(sentence)
        return
    lower, upper = comparison.hypotheses.stops
    record = {
        "verdict": comparison.verdict,
        "elo": round(elo, 2),
        "elo_low": round(low, 2),
        "elo_high": round(high, 2),
        "matches": comparison.matches,
        "distinct_matches": comparison.distinct_matches,
        **comparison.record._asdict(),
        "pentanomial": comparison.pairs,
        "llr": round(comparison.ratio, 4),
        "llr_bounds": [round(lower, 4), round(upper, 4)],
        **comparison.hypotheses.model_dump(),
        "agent": names[0],
        "reference": names[1],
        "game": game,
        "tournament": tournament.id,
        "sentence": sentence,
    }
    if format is Format.JSON:
        show_json(record)
    else:
        show_csv(list(record), [record])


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
    rates = f"{test.alpha * 100:g}%" + f" and {test.beta * 100:g}%" * (test.alpha != test.beta)
    return (
        f"{claim}: in {count(comparison.matches, 'match', 'matches')} "
        + "it won {:,}, drew {:,} and lost {:,}, ".format(*comparison.record)
        + "a difference of {:+z.0f} Elo (95% interval {:+z.0f} to {:+z.0f}; ".format(
            *comparison.elo()
        )
        + f"sequential test of {test.elo0:g} against {test.elo1:g} {unit}, "
        + f"with error rates of {rates})."
    )


def _above(elo: float, unit: str) -> str:
    if elo < 0:
        return f"less than {-elo:g} {unit} weaker, if at all, than"
    return f"more than {elo:g} {unit} stronger than" if elo else "stronger than"


def _below(elo: float, unit: str) -> str:
    if elo > 0:
        return f"not stronger, by {elo:g} {unit} or more, than"
    return f"more than {-elo:g} {unit} weaker than" if elo else "weaker than"


def _doubts(comparison: Comparison) -> list[str]:
    doubts = [f"{comparison.forfeits:,} of them ended in a forfeit."] if comparison.forfeits else []
    if comparison.distinct_matches < comparison.matches:
        doubts += [
            f"Only {comparison.distinct_matches:,} of the matches differ, and only so many count."
        ]
    if comparison.verdict is Verdict.INCONCLUSIVE and comparison.matches > comparison.forfeits:
        doubts += [
            f"The last {STALE_PAIRS} pairs brought no new match: vary them with --opening-plies."
            if comparison.is_stale
            else f"It stopped at its cap of {count(sum(comparison.pairs), 'pair')}: raise --rounds."
        ]
    return doubts
