"""Bringing a database up to this release's schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine

from lti_tool.messages import UserError

#: Names the lock on PostgreSQL. Any number would do, as long as every release uses the same.
_ADVISORY_LOCK = 7170


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


@contextmanager
def exclusively(engine: Engine) -> Iterator[Connection]:
    """One transaction, schema changes included, under a lock, so that several processes can start together."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # SQLite alters a table by copying it, and dropping the old one would delete the rows that refer to it.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            # It is closed afterwards, so that nothing else runs without foreign keys.
            connection.detach()
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
        yield connection


def upgrade(engine: Engine) -> None:
    with exclusively(engine) as connection:
        try:
            command.upgrade(alembic_config(connection), "head")
        except CommandError:
            raise UserError("The database was made by a later release of groupgrade. Upgrade this one.") from None
