"""Quotes the commands that are suggested to a user, and splits the commands that a user writes."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:./\\-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile('[$`"\u201c-\u201e]')
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")  # PowerShell takes typographic quotes as quotes.


def quote(word: str) -> str:
    """Quote a word for this system's shell.

    On Windows, double quotes suit both PowerShell and cmd.exe. A word that PowerShell would change
    in double quotes is quoted for PowerShell alone.
    """
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _SPECIAL_IN_DOUBLE_QUOTES.search(word):
        escaped = _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word)
        return f"'{escaped}'"
    escaped = re.sub(r"\\+\Z", r"\g<0>\g<0>", word)  # A lone one would escape the closing quote.
    return f'"{escaped}"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def split(command: str) -> list[str]:
    """Split a command as a POSIX shell does, except that on Windows a backslash escapes nothing.

    Raises `ValueError` if a quote is never closed.
    """
    words = shlex.shlex(command, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)
