"""Describes a failure of a user's code, as its author needs to see it."""

import errno
import os
import sys
import traceback
from pathlib import Path
from types import FrameType

from plyground_games import SpecError

_CALLERS = ("plyground_agents", "plyground_web", "plyground_cli")


class ProgramError(SpecError):
    """A program behind a bridge broke its protocol, or ended."""


def describe_failure(error: BaseException) -> str:
    """A traceback that starts in the user's code, with paths relative to the working folder."""
    if isinstance(error, SpecError):
        return str(error)
    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    return text.replace(f'"{Path.cwd()}{os.sep}', '"').rstrip() + _hint(error)


def _is_ours(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__package__")).partition(".")[0]
    return package in _CALLERS or frame.f_code.co_filename.startswith("<frozen importlib")


def _hint(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and not Path(str(error.filename)).is_absolute():
        return "\n(An agent with data files must be entered as a folder.)"
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return "\n(In a container, only /tmp can be written.)"
    if isinstance(error, AttributeError | ImportError):
        for name in sys.stdlib_module_names:
            if f"'{name}'" in str(error) and Path(f"{name}.py").exists():
                return f"\n(Rename {name}.py: Python has a module of that name.)"
    return ""
