"""Draws how the estimate of each option moved."""

from plyground_app.drawing.chart import Panel, chart
from plyground_app.tuning.spsa import Estimate, IntervalEstimate, Spsa
from plyground_common.wording import number


def plot(title: str, optimiser: Spsa) -> str:
    return chart(title, [_panel(each) for each in optimiser.estimates], most_columns=2)


def _panel(estimate: Estimate) -> Panel:
    title, steps = f"{estimate.range.name} = {estimate.best()}", range(len(estimate.history))
    if isinstance(estimate, IntervalEstimate):
        # An axis always includes 0, so values from a range like 0.95..0.99 would look constant.
        values = [estimate.range.value_at(share) for share in estimate.history]
        lines = {
            "estimate": [round(value - values[0], 9) for value in values],
            "result": [round(float(estimate.best()) - values[0], 9)] * len(steps),
        }
        y_title = f"change from {number(values[0])}"
        return Panel(title, "step", y_title, steps, lines, marks_points=False)
    texts = estimate.range.texts
    lines = {text: [100 * chances[text] for chances in estimate.history] for text in texts}
    return Panel(title, "step", "chance of being tried, %", steps, lines, marks_points=False)
