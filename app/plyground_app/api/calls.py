"""What every function of the Python API does around its work."""

import contextlib
import re
from collections.abc import Iterator

from plyground_app.display import showing_events
from plyground_common.errors import Refusal
from plyground_common.text_files import using_encoding

_OPTION = re.compile(r"(?<= )--(?:no-)?([a-z]+(?:-[a-z]+)*)\b")
_KEYWORDS = {"agent": "agents", "reference": "references", "weight": "weights"}
_KEYWORDS |= {"target": "targets", "with": "searcher"}


@contextlib.contextmanager
def api_call(encoding: str | None = None) -> Iterator[None]:
    """Show the block's events, and make its errors name keywords in place of options."""
    try:
        with showing_events(quiet_seconds=2), using_encoding(encoding):
            yield
    except Refusal as error:
        if not re.search(r"plyground \w+ .*--", str(error)):  # It may suggest a whole command.
            error.args = (_OPTION.sub(_keyword, str(error)),)
        raise


def _keyword(option: re.Match[str]) -> str:
    name = option[1].replace("-", "_")
    value = "False" if option[0].startswith("--no-") else ""
    return f"`{_KEYWORDS.get(name, name)}={value}`"
