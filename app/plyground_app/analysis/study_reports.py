"""Lays out each study's results as tables and as a chart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from plyground_agents.studies.ordering import OrderingRow
from plyground_agents.studies.utilities import UtilitiesRow
from plyground_app.analysis.studies import StatesStudy, Study, SuboptimalRow, SuboptimalStudy
from plyground_app.drawing.chart import Panel
from plyground_common.documents import Table
from plyground_common.wording import number

Columns = Mapping[str, str]  # The heading for each of a row's fields.

_GROWTH = {"positions": "Positions", "up_to_symmetry": "Up to symmetry", "tree_nodes": "Tree nodes"}
_RESULTS = {"matches": "Games", "first_wins": "1-0", "second_wins": "0-1", "draws": "Drawn"}
_ORDERS = {"minimax": "Minimax"} | {o: f"{o.title()} order" for o in ("worst", "shuffled", "best")}
_CONDITIONS = {
    "opposed": "|U1 + U2| ≤ {k}",
    "unrelated": "unrelated",
    "aligned": "|U1 − U2| ≤ {k}",
    "offset": "U1 = U2 + {k}",
}


class StudyReport(NamedTuple):
    blocks: list[str | Table]  # The document, without the study's title.
    panels: list[Panel]


def states_report(study: StatesStudy) -> StudyReport:
    columns = _GROWTH | _RESULTS
    table = _by_depth(columns, study.rows, ",")
    total = ["all", *(f"{study.total[key]:,}" for key in columns)]
    blocks: list[str | Table] = ["", table._replace(rows=[*table.rows, total])]
    if not study.whole:
        blocks.append("The game goes deeper than this.")
    if study.fillings:
        blocks.append(f"Its cells can be filled in {study.fillings:,} ways.")
    lines = _lines(_GROWTH, study.rows)
    return StudyReport(blocks, [Panel("", "Depth", "Count", range(len(study.rows)), lines, True)])


def ordering_report(study: Study[OrderingRow]) -> StudyReport:
    rows, depths = study.rows, [row.depth for row in study.rows]
    leaves = _ORDERS | ({"knuth_moore": "Knuth and Moore"} if rows[0].knuth_moore else {})
    factors = {f"{key}_branching": heading for key, heading in _ORDERS.items()}
    title = "Effective branching factor"
    blocks: list[str | Table] = ["\nLeaves evaluated", _by_depth(leaves, rows, ",.0f")]
    blocks += [f"\n{title}, leaves^(1/depth)", _by_depth(factors, rows, ".2f")]
    panels = [
        Panel("Leaves evaluated", "Depth", "Leaves", depths, _lines(leaves, rows), True),
        Panel(title, "Depth", "Leaves^(1/depth)", depths, _lines(factors, rows)),
    ]
    return StudyReport(blocks, panels)


def utilities_report(study: Study[UtilitiesRow]) -> StudyReport:
    headings = ["Utilities", ">Cuts", ">Searched", ">U1", ">U2", ">Best U1", ">Shortfall", ">Limit"]
    cells = [
        [
            _CONDITIONS[row.utilities].format(k=row.k),
            f"{row.cuts:.1f}",
            f"{row.leaves_searched:.1%}",
            *(f"{utility:.1f}" for utility in (row.first, row.second, row.best_leaf)),
            number(row.worst_shortfall),
            "-" if row.shortfall_limit is None else row.shortfall_limit,
        ]
        for row in study.rows
    ]
    note = (
        "Searched is the share of leaves that max-n evaluates. U1 and U2 are the utilities that\n"
        "it reaches. Shortfall is U1's largest gap to a tree's best U1. Limit is that gap's bound."
    )
    shown = [row for row in study.rows if row.utilities != "offset"]
    xs = [f"{'–' if r.k is None else r.k}\n{'' if r.k else r.utilities}" for r in shown]
    axis = "k, from zero-sum (|U1 + U2| ≤ k) to cooperative (|U1 − U2| ≤ k)"
    seats = {"first": "First seat", "second": "Second seat", "best_leaf": "First seat's best leaf"}
    searched = {"Max-n": [100 * row.leaves_searched for row in shown]}
    panels = [
        Panel("Leaves searched", axis, "Per cent", xs, searched),
        Panel("Utility reached", axis, "Mean utility", xs, _lines(seats, shown)),
    ]
    return StudyReport(["", Table(headings, cells), note], panels)


def suboptimal_report(study: SuboptimalStudy) -> StudyReport:
    epsilons = list(dict.fromkeys(row.epsilon for row in study.rows))
    players = list(dict.fromkeys((row.agent, row.seat) for row in study.rows))
    rows = {(row.epsilon, row.agent, row.seat): row for row in study.rows}

    def table(describe: Callable[[SuboptimalRow], str]) -> Table:
        cells = [[number(e), *(describe(rows[e, *p]) for p in players)] for e in epsilons]
        return Table([">ε", *(f">{agent} {seat}" for agent, seat in players)], cells)

    blocks: list[str | Table] = ["\nExact expected utility", table(lambda r: f"{r.expected:.6f}")]
    if matches := study.rows[0].matches:
        outliers = sum(not row.agrees for row in study.rows)
        blocks += [
            f"\nMean utility in {matches:,} refereed matches each, with its 95% margin",
            table(lambda row: f"{row.observed:.3f} ± {row.margin:.3f}"),
            f"{outliers or 'None'} of these differ from the exact figure by more than chance.",
        ]
    for seat in ("first", "second"):
        wrong = {(r.assumed, r.epsilon): r.expected for r in study.wrong_model if r.seat == seat}
        cells = [[number(a), *(f"{wrong[a, e]:.6f}" for e in epsilons)] for a in epsilons]
        title = f"A wrong model: expectimax in the {seat} seat"
        headings = [">Assumes", *(f">True ε {number(e)}" for e in epsilons)]
        blocks += [f"\n{title}", Table(headings, cells)]

    # The chart shows the second seat's wrong models. Those that play alike share a line.
    alike: dict[tuple[float, ...], list[str]] = {}
    for assumed in epsilons:
        line = tuple(round(wrong[assumed, e], 9) for e in epsilons)
        alike.setdefault(line, []).append(number(assumed))
    assuming = {f"assumes ε = {' or '.join(names)}": list(line) for line, names in alike.items()}
    exact = {f"{a}, {s}": [rows[e, a, s].expected for e in epsilons] for a, s in players}
    axes = ("ε, how often the opponent moves at random", "Expected utility", epsilons)
    panels = [Panel("With the right model", *axes, exact), Panel(title, *axes, assuming)]
    return StudyReport(blocks, panels)


def _by_depth(columns: Columns, rows: Iterable[Any], style: str) -> Table:
    cells = [[row.depth, *(format(getattr(row, key), style) for key in columns)] for row in rows]
    return Table([">Depth", *(f">{heading}" for heading in columns.values())], cells)


def _lines(columns: Columns, rows: Sequence[Any]) -> dict[str, list[float]]:
    return {heading: [getattr(row, key) for row in rows] for key, heading in columns.items()}
