"""The platform that each submission came from, and what the platform calls it."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name in ("platform", "platform_id", "platform_file"):
        op.add_column("submissions", sa.Column(name, sa.Text(), nullable=False, server_default=""))
