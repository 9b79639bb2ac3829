"""Formats an error in a user's code for its author, with a hint for the common causes."""

import errno
import os
import socket
import sys
import traceback
from pathlib import Path
from types import FrameType

from plyground_games import SpecError
from plyground_sandbox.environment import LAUNCHED_VARIABLE
from plyground_sandbox.limits import TASKS
from plyground_sandbox.policy import INSIDE_VARIABLE

END_FAILED = "end() failed after match"
SANDBOX_HINT = (
    "In the sandbox an agent can read libraries and its own folder, and write only to that "
    "folder. It has no network, and cannot reach other processes or read /proc/self."
)
_DEEPEST_CAUSE = 10
_OUR_PACKAGES = ("plyground_agents", "plyground_app", "plyground_web", "plyground_cli")


class ProgramError(SpecError):
    """An agent's child process broke its protocol, or exited."""


def describe_failure(error: BaseException) -> str:
    """Format a traceback that starts in the user's code, with relative paths."""
    if isinstance(error, ProgramError) and os.environ.get(INSIDE_VARIABLE):
        return f"{error}\n({SANDBOX_HINT})"
    if isinstance(error, SpecError):
        return str(error)
    frames = error.__traceback__
    while frames and _is_plyground_frame(frames.tb_frame):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    return text.replace(f'"{Path.cwd()}{os.sep}', '"').rstrip() + _hint(error)


def _is_plyground_frame(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__package__")).partition(".")[0]
    return package in _OUR_PACKAGES or frame.f_code.co_filename.startswith("<frozen importlib")


def _hint(error: BaseException) -> str:
    if os.environ.get(INSIDE_VARIABLE) and (hint := _sandbox_hint(error)):
        return f"\n({hint})"
    if isinstance(error, KeyError) and _is_missing_variable(error):
        return f"\n(Agents get only a few environment variables. Pass this: --env {error.args[0]})"
    if isinstance(error, FileNotFoundError) and _is_in_working_folder(str(error.filename)):
        return "\n(An agent with data files must be entered as a folder.)"
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return "\n(In a container, only /tmp can be written.)"
    if isinstance(error, AttributeError | ImportError):
        for name in sys.stdlib_module_names:
            if f"'{name}'" in str(error) and Path(f"{name}.py").exists():
                return f"\n(Rename {name}.py: Python has a module of that name.)"
    return ""


def _is_in_working_folder(path: str) -> bool:
    return Path(path).absolute().is_relative_to(Path.cwd())


def _sandbox_hint(error: BaseException) -> str:
    """Explain a denial by the sandbox, which a library may have wrapped in its own error."""
    cause: BaseException | None = error
    for _ in range(_DEEPEST_CAUSE):
        number = getattr(cause, "errno", None)
        if isinstance(cause, PermissionError | socket.gaierror) or number == errno.ENOSYS:
            return SANDBOX_HINT
        if number == errno.EFBIG:
            return "The sandbox limits how much an agent may write."
        if number == errno.EAGAIN or "can't start new thread" in str(cause):
            return f"The sandbox allows {TASKS} processes and threads."
        cause = cause.__context__ if cause else None
    return ""


def _is_missing_variable(error: KeyError) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_from_environ = bool(frames) and frames[-1].f_locals.get("self") is os.environ
    return is_from_environ and LAUNCHED_VARIABLE in os.environ
