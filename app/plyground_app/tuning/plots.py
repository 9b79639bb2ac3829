"""Draws how the estimate of each option moved."""

from plyground_app.drawing.chart import Panel, chart
from plyground_app.tuning.spsa import Estimate, IntervalEstimate, Spsa


def plot(title: str, optimiser: Spsa) -> str:
    return chart(title, [_panel(each) for each in optimiser.estimates], most_columns=2)


def _panel(estimate: Estimate) -> Panel:
    name, steps = estimate.range.name, range(len(estimate.history))
    title = f"{name} = {estimate.best()}"
    if isinstance(estimate, IntervalEstimate):
        values = [estimate.range.value_at(share) for share in estimate.history]
        lines = {"estimate": values, "result": [float(estimate.best())] * len(steps)}
        return Panel(title, "step", name, steps, lines, marks_points=False)
    texts = estimate.range.texts
    lines = {text: [100 * chances[text] for chances in estimate.history] for text in texts}
    return Panel(title, "step", "chance of being tried, %", steps, lines, marks_points=False)
