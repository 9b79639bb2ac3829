"""Writes a mark as the `results.json` that Gradescope reads from an autograder."""

from typing import Any

from plyground_app.marking.grade_sheet import SEARCH, GradeSheet, Mark

# Gradescope takes results only from an autograder. This one looks them up, and runs no submission.
LOOKUP_AUTOGRADER = {
    "setup.sh": "#!/bin/sh\n",
    "run_autograder": """#!/usr/bin/env python3
import json, pathlib, shutil, sys

id = json.loads(pathlib.Path("submission_metadata.json").read_bytes())["id"]
results = pathlib.Path(f"source/submission_{id}/results.json")
if not results.exists():
    sys.exit(f"Submission {id} has no mark. Export the submissions, and mark them again.")
shutil.copyfile(results, "results/results.json")
""",
}


def gradescope_results(sheet: GradeSheet, mark: Mark, feedback: str) -> dict[str, Any]:
    """Return the results of a mark that has a total, with a test for each part of it.

    Gradescope takes the top score over the sum of the tests, so a penalty or an appeal counts.
    The output is plain text, because feedback quotes what the student's code printed.
    """
    if mark.total is None:
        raise ValueError(f"{mark.id} has no total.")
    tests = [
        {
            "name": f"Against {name}",
            "score": result.points,
            "max_score": round(sheet.weights[name], 2),
            "output": f"{result.wins} won, {result.draws} drawn, {result.losses} lost.",
        }
        for name, result in mark.against.items()
    ]
    if mark.search:
        tests.append(
            {
                "name": f"Your search, held to {sheet.search}",
                "score": mark.search.points,
                "max_score": round(sheet.weights[SEARCH], 2),
                "output": f"Result: {mark.search.result or 'not checked'}.",
            }
        )
    return {
        "score": mark.total,
        "output": feedback,
        "output_format": "text",
        "test_name_format": "text",
        "test_output_format": "text",
        # An appeal may set the total of a student who lacks the points of some parts.
        "tests": [test for test in tests if test["score"] is not None],
    }
