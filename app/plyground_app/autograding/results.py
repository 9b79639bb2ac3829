"""The results of a submission that has no mark. Gradescope needs a score even then."""

from typing import Any

Results = dict[str, Any]


def refused(problem: str) -> Results:
    """Return the results of a submission that cannot play, through its own fault."""
    return _zero("Not entered", f"Your submission cannot be entered. {problem}")


def not_marked(cause: str) -> Results:
    """Return the results for marking that did not finish, which may be no fault of the student."""
    advice = "The 0 that Gradescope shows is not your mark. Please tell your instructor."
    return _zero("Not marked", f"{cause} {advice}")


def _zero(title: str, text: str) -> Results:
    return {
        "score": 0,
        "output": text,
        "output_format": "text",
        "tests": [{"name": title, "status": "failed"}],
    }
