"""The base of the tables, and how values that SQL lacks are kept in their columns."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

from plyground_games.outcomes import PlayedMove, SearchReport
from plyground_games.seats import ALL_SEATS, Mover

_MOVERS = {None: Mover.CHANCE} | dict(enumerate(ALL_SEATS))


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite drops a time's offset without converting it, so only UTC is stored."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class Ids(TypeDecorator[tuple[int, ...]]):
    """Versions' ids as one text, such as "3,7", so that a key can hold any number of them."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[int, ...] | None, dialect: Dialect) -> str:
        return ",".join(map(str, value or ()))

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[int, ...]:
        return tuple(map(int, value.split(","))) if value else ()


def now() -> datetime:
    return datetime.now(UTC)


class Base(DeclarativeBase):
    # A migration can alter a constraint only if it has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        # SQLite's integers all have 64 bits, but only a key of type INTEGER auto-increments.
        int: BigInteger().with_variant(Integer, "sqlite"),
        datetime: UtcDateTime,
        tuple[int, ...]: Ids,
    }


def moves_to_stored(moves: Iterable[PlayedMove]) -> list[Any]:
    chance = Mover.CHANCE
    return [(move.text, None, *move[2:]) if move.mover is chance else move for move in moves]


def moves_from_stored(moves: Iterable[Any]) -> list[PlayedMove]:
    return [
        PlayedMove(text, _MOVERS[mover], seconds, report and SearchReport(*report))
        for text, mover, seconds, report in moves
    ]
