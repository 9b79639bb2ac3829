"""Prints the result of `tune`."""

from collections.abc import Iterator

from plyground_app.tuning.results import Tuned
from plyground_cli.output import PlainFormat, show_result
from plyground_common import shell
from plyground_common.documents import Table
from plyground_common.wording import count, listed


def show_tuning(tuned: Tuned, format: PlainFormat) -> None:
    cells = [[option.name, option.original or "-", option.tuned] for option in tuned.options]
    table = Table(["Option", ">Original", ">Tuned"], cells)
    show_result(format, [table, *_account(tuned), *_advice(tuned)], tuned)


def _account(tuned: Tuned) -> Iterator[str]:
    played = f"The search played {tuned.matches:,} matches in {count(tuned.steps, 'step')}."
    if tuned.forfeits:
        played += f" Candidates forfeited {tuned.forfeits:,} of them."
    if 2 * tuned.distinct_matches < tuned.matches:
        played += f" Only {tuned.distinct_matches:,} differed: vary them with --opening-plies."
    yield played
    if names := [option.name for option in tuned.options if option.is_at_an_end]:
        yield f"The search reached an end of the range of {listed(names)}. Widen it if you can."
    if tuned.comparison:
        yield f"On fresh openings, {tuned.comparison.sentence.replace('It is', 'it is', 1)}"


def _advice(tuned: Tuned) -> Iterator[str]:
    if not tuned.comparison:
        yield "There is no gain: the search ended at the values that the agent already has."
    elif not tuned.is_gain_proven:
        yield f"There is no proven gain from {shell.quote(tuned.tuned)}."
        yield "To test it further without repeating the search, use `plyground compare`."
    yield f"{'Use' if tuned.is_gain_proven else 'Keep'}: {shell.quote(tuned.agent)}"
