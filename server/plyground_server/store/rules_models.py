"""The table of the files of own games that have more than a lone file."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from plyground_server.store.models import Base


class RulesFileRow(Base):
    """A module or a data file. The `source` of its rules lists every file with its digest."""

    __tablename__ = "rules_files"

    hash: Mapped[str] = mapped_column(ForeignKey("rules.hash"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]
