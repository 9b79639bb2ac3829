"""The errors, split by whose fault they are. Each message names the cause and the remedy."""

import difflib
import importlib.util
from collections.abc import Iterable

from plyground_common.shell import quote
from plyground_common.wording import brief


class PlygroundError(Exception):
    """Any error that is not a bug in Plyground. Its message is written for users."""

    refused = False  # True if the caller's request was at fault, and not a machine or a network.


class Refusal(PlygroundError):
    """The caller's request is wrong, so repeating it will not help."""

    refused = True
    status = "INVALID_ARGUMENT"  # The gRPC status code's name.


class SpecError(Refusal, ValueError):
    """A game, an agent, a setting or a file was named or written wrongly."""


class OperatorRefusal(SpecError):
    """A refusal whose remedy is for whoever runs this process, and not for a remote caller."""

    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.for_remote_callers = f"{problem} Ask the referee's operator."

    def __str__(self) -> str:
        return " ".join(self.args)


class NotFound(Refusal):
    status = "NOT_FOUND"


class Taken(Refusal):
    status = "ALREADY_EXISTS"


class WrongState(Refusal):
    status = "FAILED_PRECONDITION"


class Unauthenticated(Refusal):
    status = "UNAUTHENTICATED"


class Denied(Refusal):
    status = "PERMISSION_DENIED"


class OverLimit(Refusal):
    status = "RESOURCE_EXHAUSTED"


class Dropped(Refusal):
    """The referee ended an agent's stream. The agent may connect again."""

    status = "ABORTED"


class HostError(PlygroundError):
    """The referee's machine, port or database failed."""


class StoppedWaiting(HostError):
    """The referee was told to stop while it was waiting for its database."""


def unknown(what: str, typed: str, valid: Iterable[str]) -> SpecError:
    """Make the error for an unknown name. It suggests the closest valid name, and lists all."""
    names, typed = list(valid), brief(typed, 100)
    close = difflib.get_close_matches(typed.lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none."
    return SpecError(f"Unknown {what} {typed!r}.{hint} {choices}")


def require_extra(what: str, module: str, requirement: str) -> None:
    """Raise `SpecError` unless `module` is installed. `what` names the feature that needs it."""
    if not importlib.util.find_spec(module):
        command = f"pip install {quote(requirement)}"
        raise SpecError(f"{what} needs a package that is missing. Run: {command}")
