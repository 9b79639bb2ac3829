"""One agent of the corpus, and the way in which its source is made."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyground_agents.analysis.diagnosis.findings import Cause

BOARDS = ("connect4", "othello")
PIG = ("pig",)
ALL = BOARDS + PIG

_STYLES = Path(__file__).with_name("styles")


@dataclass(frozen=True)
class Entry:
    name: str
    style: str  # The name of a file in `styles`.
    edits: dict[str, str] = field(default_factory=dict)  # Each text is replaced wherever it is.
    cause: Cause | None = None  # The cause that a person would name, if `Cause` has it.
    games: tuple[str, ...] = BOARDS
    algorithm: str = "alphabeta"
    depth: int = 3
    options: str = ""  # Any further ones of `--search`.

    @property
    def search(self) -> str:
        """The text for `--search`."""
        return f"{self.algorithm}:depth={self.depth}{self.options}"

    @property
    def source(self) -> str:
        """The text of a standalone agent's file."""
        source = (_STYLES / f"{self.style}.py").read_text()
        source = re.sub(r"(?m)^DEPTH = \d+$", f"DEPTH = {self.depth}", source)
        for old, new in self.edits.items():
            assert old in source, f"{self.name}: {self.style}.py does not contain {old!r}."
            source = source.replace(old, new)
        return source

    def make_agent(self) -> Any:
        """Run the source afresh, so that the agent remembers nothing."""
        module: dict[str, Any] = {"__name__": "mine"}
        exec(compile(self.source, "mine.py", "exec"), module)
        return module["Mine"]()
