"""What goes wrong, split by whose fault it is. Each message names the cause and the remedy."""


class Refusal(Exception):
    """The caller asked for something that cannot be."""

    status = "INVALID_ARGUMENT"  # The gRPC status code's name.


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
    """The referee ends an agent's stream. The agent may connect again."""

    status = "ABORTED"


class HostError(Exception):
    """The referee's own machine, port or database failed it."""


class StoppedWaiting(HostError):
    """The referee was told to stop while it was waiting for its database."""
