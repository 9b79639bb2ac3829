"""Who plays: names and versions."""

import unicodedata
from dataclasses import dataclass, field

from plyground_server.errors import Refusal

MAX_NAME_LENGTH = 64
# Begins the label of code that we hashed and started. No remote agent may claim such a label.
LOCAL_PREFIX = "local-"


@dataclass(frozen=True)
class Version:
    """An agent's code and options at one time: what is scheduled and rated."""

    id: int
    agent: str = field(compare=False)
    label: str = field(compare=False)
    games: tuple[str, ...] = field(default=(), compare=False)  # Empty if it plays them all.

    @property
    def is_local(self) -> bool:
        return self.label.startswith(LOCAL_PREFIX)

    def plays(self, game_name: str) -> bool:
        return not self.games or game_name in self.games


def checked_name(text: str, what: str = "An agent's name") -> str:
    """A name that is safe to show. `@` is kept for `NAME@VERSION`."""
    name = unicodedata.normalize("NFC", text)
    if not 1 <= len(name) <= MAX_NAME_LENGTH:
        raise Refusal(f"{what} must have 1 to {MAX_NAME_LENGTH} characters, not {len(name)}.")
    if not name.isprintable() or name != name.strip() or "@" in name:
        raise Refusal(
            f"{what} must be printable, without '@' or spaces at its ends, unlike {name!r}."
        )
    return name
