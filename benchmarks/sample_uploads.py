"""Files like those that a class uploads, for Connect Four."""

import io
import random
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_CPP = Path(__file__).parents[1] / "examples/cpp"
_LARGE_BYTES = 9 * 2**20
_PYTHON = """import time
from plyground_agents import Agent

class Mine(Agent):
    def choose(self, turn):
        until = time.monotonic() + {seconds}
        while time.monotonic() < until:
            pass
        {last_line}
"""


class Sample(NamedTuple):
    file_name: str
    content: bytes
    failure: str = ""  # Words that its report must have. Empty if it must be entered.

    @property
    def is_large(self) -> bool:
        return len(self.content) >= _LARGE_BYTES


def python(seconds: float = 0.01, last_line: str = "return turn.rng.choice(turn.moves)") -> Sample:
    """An agent that keeps a core busy for `seconds` on each move."""
    return Sample("agent.py", _PYTHON.format(seconds=seconds, last_line=last_line).encode())


def cpp(ending: str = "") -> Sample:
    source, manifest = ((_CPP / name).read_text() for name in ("bot.cpp", "agent.toml"))
    return _zipped({"bot.cpp": source + ending, "agent.toml": manifest})


def endless_build() -> Sample:
    return _zipped({"agent.toml": 'build = "while :; do :; done"\nrun = "stdio:./bot"'})


def of_a_class(teams: int) -> list[Sample]:
    """Make the uploads. Of every 30, 21 are small Python, 2 have 9 MB, 4 are C++, 3 are broken."""
    rng = random.Random(0)
    broken = [
        python(last_line="return (")._replace(failure="SyntaxError"),
        cpp("oops")._replace(failure="oops"),
        python(last_line="return 1 / 0")._replace(failure="ZeroDivisionError"),
        python(last_line="return 'nowhere'")._replace(failure="nowhere"),
        python(seconds=3600)._replace(failure="too slow"),
        Sample("agent.zip", b"This is no zip.", failure="zip"),
    ]
    samples = []
    for number in range(teams):
        if number % 10 == 9:
            samples.append(broken[number // 10 % len(broken)])
        elif number % 15 == 1:
            weights = rng.randbytes(_LARGE_BYTES)
            samples.append(_zipped({"agent.py": python().content, "weights.bin": weights}))
        else:
            samples.append(cpp() if number % 15 in (3, 11) else python())
    return samples


def _zipped(files: Mapping[str, str | bytes]) -> Sample:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Sample("agent.zip", packed.getvalue())
