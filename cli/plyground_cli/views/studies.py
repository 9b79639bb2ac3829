"""Each study's figures, as tables and as a chart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyground_agents.studies.ordering import SEARCHES
from plyground_agents.studies.states import COUNTS, States
from plyground_app.drawing.chart import Panel, chart
from plyground_app.saving import save
from plyground_cli.output import Format, show, show_csv, show_json, show_table
from plyground_common.wording import brief, number
from plyground_games import Game

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""


@dataclass(frozen=True)
class Findings:
    title: str
    rows: Sequence[Row]
    tables: Sequence[Table]
    panels: Sequence[Panel]
    more: Row = field(default_factory=dict)  # For JSON, beside the rows.


def show_findings(findings: Findings, format: Format, plot: Path | None) -> None:
    if format is Format.JSON:
        show_json({"title": findings.title, "rows": findings.rows, **findings.more})
    elif format is Format.CSV:
        show_csv(list(findings.rows[0]), findings.rows)
    else:
        show(findings.title)
        for table in findings.tables:
            show(f"\n{table.title}" if table.title else "")
            show_table(table.headings, table.rows)
            if table.note:
                show(table.note)
    if plot:
        save(plot, chart(findings.title, findings.panels))


def ordering_findings(subject: str, rows: Sequence[Row]) -> Findings:
    names = {"minimax": "Minimax", **{key: f"{key.title()} order" for key in list(SEARCHES)[1:]}}
    counted = names | ({"knuth_moore": "Knuth and Moore"} if rows[0]["knuth_moore"] else {})
    factors = {f"{key}_branching": name for key, name in names.items()}
    depths = [row["depth"] for row in rows]
    tables = [
        Table("Leaves evaluated", *_by("depth", counted, rows, lambda n: f"{n:,.0f}")),
        Table(
            "Effective branching factor, leaves^(1/depth)",
            *_by("depth", factors, rows, "{:.2f}".format),
        ),
    ]
    panels = [
        Panel("Leaves evaluated", "Depth", "Leaves", depths, _lines(counted, rows), True),
        Panel(
            "Effective branching factor", "Depth", "Leaves^(1/depth)", depths, _lines(factors, rows)
        ),
    ]
    return Findings(f"Alpha-beta and the order of moves: {subject}", rows, tables, panels)


def states_findings(game: Game[Any], states: States) -> Findings:
    titles = ["Positions", "Up to symmetry", "Tree nodes", "Games", "1-0", "0-1", "Drawn"]
    names = dict(zip(COUNTS, titles, strict=True))
    rows: list[Row] = [*states.by_depth, {"depth": "all", **states.total}]
    notes = [] if states.is_whole else ["The game goes deeper than this."]
    fillings = getattr(game, "fillings", None)  # Of a board, whether or not play leads to them.
    notes += [f"Its cells can be filled in {fillings:,} ways."] if fillings else []
    table = Table("", *_by("depth", names, rows, "{:,}".format), " ".join(notes))
    lines = _lines({key: names[key] for key in COUNTS[:3]}, states.by_depth)
    panel = Panel("", "Depth", "Count", range(len(states.by_depth)), lines, True)
    more = {"total": states.total, "whole": states.is_whole, "fillings": fillings}
    return Findings(f"The size of {brief(game.spec)}", states.by_depth, [table], [panel], more)


def utilities_findings(subject: str, rows: Sequence[Row]) -> Findings:
    conditions = {
        "opposed": "|U1 + U2| ≤ {k}",
        "aligned": "|U1 − U2| ≤ {k}",
        "offset": "U1 = U2 + {k}",
    }
    headings = ["Utilities", ">Cuts", ">Searched", ">U1", ">U2", ">Best U1", ">Short by", ">Limit"]
    cells = [
        [
            conditions.get(row["utilities"], "unrelated").format(**row),
            f"{row['cuts']:.1f}",
            f"{row['leaves_searched']:.1%}",
            *(f"{row[key]:.1f}" for key in ("first", "second", "best_leaf")),
            number(row["worst_shortfall"]),
            "-" if row["shortfall_limit"] is None else row["shortfall_limit"],
        ]
        for row in rows
    ]
    note = (
        "Searched is the share of leaves that max-n evaluates. U1 and U2 are what it reaches.\n"
        "Short by is the most that U1 fell below a tree's best, and Limit the most that it can."
    )
    shown = [row for row in rows if row["utilities"] != "offset"]
    xs = [
        f"{'–' if r['k'] is None else r['k']}\n{r['utilities'] if not r['k'] else ''}"
        for r in shown
    ]
    axis = "k, from zero-sum (|U1 + U2| ≤ k) to cooperative (|U1 − U2| ≤ k)"
    reached = {
        "first": "First seat",
        "second": "Second seat",
        "best_leaf": "First seat's best leaf",
    }
    searched = {"Max-n": [100 * row["leaves_searched"] for row in shown]}
    panels = [
        Panel("Leaves searched", axis, "Per cent", xs, searched),
        Panel("Utility reached", axis, "Mean utility", xs, _lines(reached, shown)),
    ]
    return Findings(
        f"Separate utilities: {subject}", rows, [Table("", headings, cells, note)], panels
    )


def suboptimal_findings(game: Game[Any], rows: Sequence[Row], wrong: Sequence[Row]) -> Findings:
    epsilons = list(dict.fromkeys(row["epsilon"] for row in rows))
    players = list(dict.fromkeys((row["agent"], row["seat"]) for row in rows))
    cell = {(row["epsilon"], row["agent"], row["seat"]): row for row in rows}
    headings = [">ε", *(f">{agent} {seat}" for agent, seat in players)]

    def grid(describe: Callable[[Row], str]) -> list[list[object]]:
        return [[number(e), *(describe(cell[e, *player]) for player in players)] for e in epsilons]

    tables = [Table("Exact expected utility", headings, grid(lambda r: f"{r['expected']:.6f}"))]
    if matches := rows[0]["matches"]:
        far = sum(not row["agrees"] for row in rows)
        verdict = f"{far} are not" if far else "All are"
        tables.append(
            Table(
                f"Mean utility in {matches:,} refereed matches each, with its 95% margin",
                headings,
                grid(lambda r: f"{r['observed']:.3f} ± {r['margin']:.3f}"),
                f"{verdict} within chance of the exact figure.",
            )
        )
    exact = {f"{a}, {s}": [cell[e, a, s]["expected"] for e in epsilons] for a, s in players}
    axis = "ε, how often the opponent moves at random"
    panels = [Panel("With the right model", axis, "Expected utility", epsilons, exact)]
    for seat in ("first", "second"):
        costs = {(r["assumed"], r["epsilon"]): r["expected"] for r in wrong if r["seat"] == seat}
        cells = [[number(a), *(f"{costs[a, e]:.6f}" for e in epsilons)] for a in epsilons]
        title = f"A wrong model: expectimax in the {seat} seat"
        tables.append(
            Table(title, [">Assumes", *(f">True ε {number(e)}" for e in epsilons)], cells)
        )
    alike: dict[tuple[float, ...], list[str]] = {}  # Models that play the same share a line.
    for assumed in epsilons:
        line = tuple(round(costs[assumed, e], 9) for e in epsilons)
        alike.setdefault(line, []).append(number(assumed))
    assuming = {f"assumes ε = {' or '.join(names)}": list(line) for line, names in alike.items()}
    panels.append(Panel(title, axis, "Expected utility", epsilons, assuming))
    heading = f"Against an opponent that errs: {brief(game.spec)}"
    return Findings(heading, rows, tables, panels, {"wrong_model": wrong})


def _by(
    key: str, names: Mapping[str, str], rows: Sequence[Row], write: Callable[[Any], str]
) -> tuple[list[str], list[list[object]]]:
    headings = [f">{title}" for title in (key.title(), *names.values())]
    return headings, [[row[key], *(write(row[name]) for name in names)] for row in rows]


def _lines(names: Mapping[str, str], rows: Sequence[Row]) -> dict[str, list[float]]:
    return {title: [row[key] for row in rows] for key, title in names.items()}
