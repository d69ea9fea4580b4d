"""What migrations share. Released ones depend on it, so what it does must not change."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations


@contextmanager
def altering(table: str) -> Iterator[BatchOperations]:
    """SQLite copies the table, and would forget the ids that erased rows once had."""
    connection = op.get_bind()
    last_id = None
    if connection.dialect.name == "sqlite":
        last_id = connection.scalar(sa.text(f"SELECT seq FROM sqlite_sequence WHERE name = '{table}'"))
    with op.batch_alter_table(table, table_kwargs={"sqlite_autoincrement": True}) as batch:
        yield batch
    if last_id:
        op.execute(f"UPDATE sqlite_sequence SET seq = {last_id} WHERE name = '{table}'")
