"""Writes a mark as the `results.json` that Gradescope reads from an autograder."""

from typing import Any

from plyground_app.marking.grade_sheet import GradeSheet, Mark


def gradescope_results(sheet: GradeSheet, mark: Mark, feedback: str) -> dict[str, Any]:
    """Return the results of a mark that has a total, with a test for each reference.

    Gradescope takes the top score over the sum of the tests, so a penalty or an appeal counts.
    The output is plain text, because feedback quotes what the student's code printed.
    """
    if mark.total is None:
        raise ValueError(f"{mark.id} has no total.")
    return {
        "score": mark.total,
        "output": feedback,
        "output_format": "text",
        "test_name_format": "text",
        "test_output_format": "text",
        "tests": [
            {
                "name": f"Against {name}",
                "score": result.points,
                "max_score": round(sheet.weights[name], 2),
                "output": f"{result.wins} won, {result.draws} drawn, {result.losses} lost.",
            }
            for name, result in mark.against.items()
        ],
    }
