"""What differs between the kinds of database."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy.orm import Session

from plyground_common.errors import HostError


class Unavailable(HostError):
    """The database cannot be used just now, and may be again."""

    def __init__(self, message: str, awaited: str) -> None:
        super().__init__(message)
        self.awaited = awaited  # Completes "Waiting for".


class Backend(ABC):
    name: str  # For messages.
    readers: sa.Engine  # Each of their transactions sees one moment.
    writer: sa.Engine  # One connection.
    driver_error: type[Exception]
    is_remote = False  # Whether a connection can break, and take the claim or an answer with it.

    @abstractmethod
    def claim(self) -> None:
        """Keeps every other referee out, until it is closed."""

    @abstractmethod
    def explain(self, error: Exception, verb: str) -> Exception:
        """A driver's error, as one of ours."""

    def check_presence(self) -> None:  # noqa: B027
        """Raises if what was claimed has been deleted or replaced."""

    def allow_upgrade(self) -> None:  # noqa: B027
        """Call this before a reader upgrades a database, which may not be its own to write."""

    def check_pages(self, session: Session) -> None:  # noqa: B027
        """Looks for damage below the tables."""

    @contextlib.contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writer.begin() as connection:
            yield connection

    def close(self) -> None:
        self.readers.dispose()
        self.writer.dispose()
