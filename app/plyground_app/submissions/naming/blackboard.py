"""Blackboard's names, such as `Title_user_attempt_2026-03-01-23-59-00_agent.py`.

Each attempt also has a receipt, whose name ends with `.txt` after the time.
"""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile

from plyground_app.submissions.archives import Member, read_start
from plyground_app.submissions.file_names import ParsedName
from plyground_app.submissions.ids import as_id

_NAME = re.compile(
    r"(?P<attempt>(?P<owner>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5}))"
    r"(?:_(?P<file>.+)|\.txt)",
    re.DOTALL,
)
_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>[^\n]*) \((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_LONGEST_LINE = 1000


def parse(names: Collection[str]) -> dict[str, ParsedName]:
    """The word "attempt" may be translated. Any other word counts only beside a receipt."""
    matches = {name: found for name in names if (found := _NAME.fullmatch(name))}
    matches = {
        name: found
        for name, found in matches.items()
        if found["word"] == "attempt" or f"{found['attempt']}.txt" in matches
    }
    # Both the title and a username may hold a _, but only the title is the same for everyone.
    titles = zip(*(found["owner"].split("_")[:-1] for found in matches.values()), strict=False)
    title_parts = len(list(takewhile(lambda parts: len(set(parts)) == 1, titles)))
    return {name: _parsed(found, title_parts) for name, found in matches.items()}


def read_receipts(
    parsed: Mapping[str, ParsedName], tops: Mapping[str, Member]
) -> dict[str, ParsedName]:
    """A receipt begins like `Name: First Last (user)`, which settles where the title ends."""
    owners = {}
    for name, each in parsed.items():
        if each.platform == "blackboard" and each.path is None:
            text = read_start(tops[name], _LONGEST_LINE).decode(errors="replace")
            found = _RECEIPT.match(text)
            if found and f"_{found['user']}_" in name:
                owners[each.student] = found
    return {
        name: each._replace(
            student=as_id(owner["user"]), name=owner["name"], platform_id=owner["user"]
        )
        for name, each in parsed.items()
        if each.platform == "blackboard" and (owner := owners.get(each.student))
    }


def _parsed(found: re.Match[str], title_parts: int) -> ParsedName:
    user = found["owner"].split("_", title_parts)[-1]
    return ParsedName(
        student=as_id(user),
        path=(found["file"],) if found["file"] else None,
        upload_number=int(found["time"].replace("-", "")),
        platform="blackboard",
        platform_id=user,
        attempt=found["time"],
    )
