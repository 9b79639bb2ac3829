"""What Alembic runs, on the connection that `upgrade` gives it."""

from alembic import context

from plyground_server.store.columns import Base
from plyground_server.store.migrations import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
    target_metadata=Base.metadata,  # For its naming convention.
)
context.run_migrations()
