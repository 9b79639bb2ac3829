"""The agent that is tuned: its options, its candidates, and the text that names one."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from plyground_agents.spec.kinds import (
    AgentSpec,
    CommandSpec,
    ImageSpec,
    LocalSpec,
    PythonSpec,
    RemoteSpec,
    StoredSpec,
)
from plyground_agents.spec.options import known_options, with_options
from plyground_app.tuning.ranges import Values, read_ranges
from plyground_common.errors import Refusal
from plyground_common.options import Option, join_items

Launched = LocalSpec | ImageSpec

_BEFORE_KEY = r"(?=[\w\s().-]+=)"


class Subject:
    def __init__(self, text: str, spec: AgentSpec, vary: Sequence[str], is_sandboxed: bool) -> None:
        if isinstance(spec, StoredSpec | RemoteSpec):
            raise Refusal(f"To tune {spec.name}, name its file, its folder or its command.")
        self.text = text.strip()
        self.spec: Launched = spec
        self._is_uci = isinstance(spec, CommandSpec) and spec.kind == "uci"
        self._known = known_options(spec, starts_engine=not is_sandboxed)
        self.ranges = read_ranges([self._as_declared(each) for each in vary], self._known)
        self.code_hash = self._read_hash()
        # Making these refuses an unknown option, or a value that is out of its bounds.
        self.extremes = [
            self.candidate({each.name: text}) for each in self.ranges for text in each.extremes
        ]

    def candidate(self, values: Values) -> Launched:
        return with_options(self.spec, values)

    def named(self, name: str, values: Values) -> Launched:
        return replace(self.candidate(values), name=name, was_named=True)

    def own_value(self, name: str) -> object:
        """The value that the agent starts with, or None if that is not known."""
        return self._known.get(name, Option()).value

    def would_include(self, path: Path) -> bool:
        """Whether a new file there would be among the files of an agent that is a folder."""
        if not (isinstance(self.spec, PythonSpec | CommandSpec) and self.spec.is_folder):
            return False
        top = os.path.commonpath([file.parent.resolve() for file in self.spec.files.values()])
        return path.resolve().is_relative_to(top)

    def check_unchanged(self) -> None:
        """Each candidate is read from the agent's files, so an edit would mix two programs."""
        if self._read_hash() != self.code_hash:
            raise Refusal(
                f"The files of {self.spec.name} changed while it was being tuned. To resume, undo "
                "the change and run the same command."
            )

    def text_with(self, values: Values) -> str:
        """The agent as the user wrote it, with these options beside or in place of its own."""
        spec, ending = self.spec, ""
        if isinstance(spec, ImageSpec) or (isinstance(spec, CommandSpec) and not spec.is_folder):
            head, options = f"{spec.command},", spec.options
            ending = f",max_seats={spec.max_seats}" if spec.max_seats > 2 else ""
        else:
            path, *rest = re.split(f":{_BEFORE_KEY}", self.text, maxsplit=1)
            head, options = f"{path.removesuffix(':')}:", "".join(rest)
        items = [item for item in re.split(f",{_BEFORE_KEY}", options) if item.strip()]
        kept = [item for item in items if _key(self._as_declared(item)) not in values]
        return head + ",".join([*kept, join_items(values)]) + ending

    def _as_declared(self, item: str) -> str:
        """Spell the key of `key=value` as a UCI engine does, since an engine ignores case."""
        spellings = {name.lower(): name for name in self._known}
        key = _key(item)
        if not self._is_uci or key in self._known or key.lower() not in spellings:
            return item
        return item.replace(key, spellings[key.lower()], 1)

    def _read_hash(self) -> str:
        if isinstance(self.spec, ImageSpec):
            return ""
        adapter = self.spec.adapter if isinstance(self.spec, PythonSpec) else None
        return self.spec.snapshot().label + (adapter.label if adapter else "")


def _key(item: str) -> str:
    return item.partition("=")[0].strip()
