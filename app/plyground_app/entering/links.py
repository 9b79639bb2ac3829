"""Takes a personal code or an invitation out of the link that a user has pasted."""

import re
from urllib.parse import unquote

from plyground_common.errors import SpecError

_LINK = re.compile(r"\S*/(sign-in|join)/?#(\S+)")


def personal_code_in(text: str) -> str:
    page, code = _split(text)
    if page == "join":
        raise SpecError("That link is an invitation. Accept it with: plyground my join LINK")
    return code


def invitation_in(text: str) -> str:
    page, code = _split(text)
    if page == "sign-in":
        raise SpecError("That is a personal link, and not an invitation. It goes after --token.")
    return code


def code_in(text: str) -> str:
    """Return the code in a personal link or an invitation, without checking which it is."""
    return _split(text)[1]


def _split(text: str) -> tuple[str, str]:
    """Return the link's page and its code. A bare code has no page."""
    text = text.strip()
    if link := _LINK.fullmatch(text.strip("<>\"'")):
        return link[1], unquote(link[2])
    if text.startswith(("http://", "https://")):
        raise SpecError("That link holds no code. Give all of it, in quotes, with what follows #.")
    return "", text
