"""Tells whose a file is from the name that a platform gave it. Each platform has a module."""

from collections.abc import Collection, Mapping

from plyground_app.submissions.archives import Member
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.naming import blackboard, brightspace, canvas, gradescope, moodle

# Canvas is last, because the other platforms' names can fit its pattern too.
_PARSERS = (moodle.parse, blackboard.parse, brightspace.parse, gradescope.parse, canvas.parse)


def parse_platform_names(names: Collection[str]) -> dict[str, ParsedName]:
    """Parse the names at the top of an export that a platform made, and omit the others."""
    parsed: dict[str, ParsedName] = {}
    for parse in _PARSERS:
        parsed |= parse([name for name in names if name not in parsed])
    return parsed


def read_platform_names(tops: Mapping[str, Member]) -> dict[str, ParsedName]:
    """Like `parse_platform_names`, but also read the files in which a platform names students.

    `tops` has a member for each name at the top of the export.
    """
    parsed = parse_platform_names(tops.keys())
    return parsed | blackboard.read_receipts(parsed, tops) | gradescope.read_submitters(tops)
