"""Canvas's names, from its content_zipper.rb and quiz_submission_zipper.rb.

An assignment's is `name_LATE_1001_7001_agent.py`, with the ids of the user and the attachment. The
name may be a group's. A quiz's is `name1001_question_501_7001_agent.py`.
"""

import re
from collections.abc import Collection

from plyground_app.submissions.file_names import ParsedName, parse_plain_name
from plyground_app.submissions.ids import as_id

# Older versions write "late", which is a name unless it follows one.
_AFTER_NAME = (
    r"(?P<late>LATE_|(?<=_)late_)?(?P<id>(?<=_)\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_ASSIGNMENT = re.compile(rf"(?:(?P<name>.*?)_)??{_AFTER_NAME}", re.DOTALL)
_NUMBERED_NAME = re.compile(rf"(?P<name>.*?_\d+)_{_AFTER_NAME}", re.DOTALL)
_QUIZ = re.compile(
    r"(?P<name>[-\w]*?)(?P<late>)(?P<id>\d+)_question_\d+_(?P<upload>\d+)_(?P<file>.+)", re.DOTALL
)
_USUAL_ID_LENGTH = 4


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    """An ordinary name such as `dan_2024_11_03.py` fits the pattern too.

    So the pattern counts only if at least half of the submissions fit it, and no id goes with two
    students' names.
    """
    matches = {name: found for name in names if (found := _first_reading(name))}
    matches |= _with_numbered_names(matches)
    parsed = {name: _parsed(found) for name, found in matches.items()}
    others = [name for name in names if name not in parsed]
    plain = [name for name in others if "." not in name or parse_plain_name([name])]
    students = {(each.student, each.name) for each in parsed.values()}
    is_canvas = len(parsed) >= len(plain) and len(students) == len({id for id, _ in students})
    return parsed if is_canvas else {}


def _first_reading(name: str) -> re.Match[str] | None:
    """Take the first number that can be the user's id."""
    quiz, assignment = _QUIZ.fullmatch(name), _ASSIGNMENT.fullmatch(name)
    readings = filter(None, (quiz, assignment))
    return min(readings, key=lambda found: found.start("id"), default=None)


def _with_numbered_names(matches: dict[str, re.Match[str]]) -> dict[str, re.Match[str]]:
    """Read `team_2_1001_7001_agent.py` again, if 2 is too short to be the id of a user."""
    seconds = {
        name: second
        for name, first in matches.items()
        if (second := _NUMBERED_NAME.fullmatch(name)) and second.end("name") == first.end("id")
    }
    certain = [len(found["id"]) for name, found in matches.items() if name not in seconds]
    shortest = min([*certain, _USUAL_ID_LENGTH])
    return {
        name: second
        for name, second in seconds.items()
        if len(matches[name]["id"]) < shortest <= len(second["id"])
    }


def _parsed(found: re.Match[str]) -> ParsedName:
    return ParsedName(
        student=as_id(found["id"]),
        path=(found["file"],) if found["file"] else None,
        name=found["name"] or "",
        is_late=bool(found["late"]),
        upload_number=int(found["upload"] or 0),
        platform="canvas",
        platform_id=found["id"],
    )
