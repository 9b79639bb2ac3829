"""What one sandbox allows. This module can be imported on any system."""

import json
from dataclasses import asdict, dataclass, field

from plyground_common.errors import PlygroundError
from plyground_sandbox.limits import FOLDER_BYTES

# What the referee tells an agent's runner.
POLICY_VARIABLE = "PLYGROUND_POLICY"
RESTORED_FOLDER_VARIABLE = "PLYGROUND_AFRESH"  # The folder to restore after each match.
GAME_VARIABLE = "PLYGROUND_PRELOAD"  # The game to load before any match begins.

INSIDE_VARIABLE = "PLYGROUND_SANDBOXED"  # Set inside, so that errors can be explained.
COMMAND_FAILED = 3  # The status of `python -m plyground_sandbox` if its command fails.
FAULT_FILE = "fault"  # In a runner's working folder: why this machine cannot run the agent.


class SandboxUnavailable(PlygroundError):
    """This system cannot run the sandbox. The one argument is a clause that says why."""

    def __str__(self) -> str:
        return f"There is no sandbox here: {self.args[0]}"


@dataclass(frozen=True)
class Policy:
    folder: str  # The only writable folder. It holds the bundle, and is HOME and TMPDIR.
    folder_bytes: int = FOLDER_BYTES  # How much the command may add to the folder.
    readable: list[str] = field(default_factory=list)  # Besides programs and libraries.
    private: list[str] = field(default_factory=list)  # Unreadable, even inside a library's folder.
    withheld: list[str] = field(default_factory=list)  # Python packages' folders, also unreadable.
    variables: dict[str, str] = field(default_factory=dict)  # Set only inside the sandbox.

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Policy":
        return Policy(**json.loads(text))
