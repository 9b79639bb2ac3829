"""The settings that an autograder keeps of a course, and the plan that follows from them."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from plyground_agents.builtin import built_in
from plyground_agents.spec.kinds import BuiltInSpec
from plyground_app.submissions.intake import Student
from plyground_app.tournaments.plan import Plan, plan_of
from plyground_app.tournaments.settings import RunSettings
from plyground_server.records import Submission

_FILE = "course.json"


@dataclass(frozen=True)
class Course:
    values: dict[str, Any]  # Of `RunSettings`.
    folder: str  # Where the settings' relative paths start, within the zip.
    seconds: float  # How long the matches may take in all.

    @classmethod
    def read(cls, source: Path) -> Self:
        return cls(**json.loads((source / _FILE).read_bytes()))

    def write(self, source: Path) -> None:
        (source / _FILE).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    def settings(self, source: Path, **more: Any) -> RunSettings:
        """Return the settings, for a zip that is unpacked in `source`."""
        settings = RunSettings.of(**self.values, **more)
        return replace(settings, given=dict.fromkeys(settings.given, source / self.folder))


def plan_for_anyone(settings: RunSettings) -> Plan:
    """Check a class's settings, and plan the matches that each of its students would play."""
    student = Student(Submission("student"), BuiltInSpec("student", "random", built_in("random")))
    return plan_of(replace(settings, agents=[]), [student])
