"""How a stored program is confined, and who stored it.

A program from revision 0001 has no signature, so it counts as another user's.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("is_sandboxed", "is_submission"):
        _add(sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    for name, empty in {"variables": "{}", "passed_names": "[]", "pinned": "{}"}.items():
        _add(sa.Column(name, sa.JSON(), nullable=False, server_default=empty))
    _add(sa.Column("signature", sa.Text(), nullable=False, server_default=""))


def _add(column: sa.Column[Any]) -> None:
    op.add_column("programs", column)
