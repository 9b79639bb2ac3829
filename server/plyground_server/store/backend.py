"""What differs between the kinds of database."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import HostError


class Unavailable(HostError):
    """The database cannot be used now, but may be usable soon."""

    def __init__(self, message: str, awaited: str) -> None:
        super().__init__(message)
        self.awaited = awaited  # The words that follow "Waiting for" in a warning.


class Backend(ABC):
    name: str  # For messages.
    readers: sa.Engine  # Each of their transactions sees a consistent snapshot.
    writer: sa.Engine  # One connection.
    driver_error: type[Exception]
    is_remote = False  # Whether a connection can break, losing the claim or a commit's result.
    needs_upgrade = False  # Whether its storage is unsafe to use until `claim` has converted it.

    @abstractmethod
    def claim(self) -> None:
        """Lock every other referee out until the backend is closed."""

    @abstractmethod
    def explain(self, error: Exception, verb: str) -> Exception:
        """Convert a driver's error to a `PlygroundError`. `verb` says what was being done."""

    def check_presence(self) -> None:  # noqa: B027
        """Raise an error if the claimed database has been deleted or replaced."""

    def allow_upgrade(self) -> None:  # noqa: B027
        """Prepare for a reader to upgrade a database that it may have no right to write."""

    def allow_long_read(self) -> None:  # noqa: B027
        """Prepare for one long reading session, so that it cannot hold up a referee."""

    def check_integrity(self, session: Session) -> None:  # noqa: B027
        """Raise an error if the database's storage is corrupt."""

    @contextlib.contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writer.begin() as connection:
            yield connection

    def close(self) -> None:
        self.readers.dispose()
        self.writer.dispose()
