"""The settings for writing an autograder."""

from pathlib import Path

from plyground_common.errors import SpecError
from plyground_common.options import parse_duration
from plyground_common.settings import Settings, setting


class AutograderSettings(Settings):
    title = "Gradescope"

    autograder: Path | None = setting(
        None, "Write autograder.zip instead, which marks by this class's TOML file.", "FILE"
    )
    timeout: float = setting(
        600.0,
        "The autograder's timeout, as you set it in Gradescope.",
        "TIME",
        shown_default="10m",
        parse=parse_duration,
    )
    packages: list[str] = setting(
        [],
        "Installed packages that the rules or the agents import, besides NumPy.",
        "NAME…",
        flags=("--package",),
    )

    def check(self) -> None:
        super().check()
        if self.given and not self.autograder:
            raise SpecError("--timeout and --package go with --autograder FILE.")
        if self.timeout < 60:
            raise SpecError("--timeout must be at least a minute. Write it like 20m.")
