"""Connecting, and the conditional writes that work alike on SQLite and PostgreSQL.

Both run as "read committed": a SQLite transaction starts at its first write, and waits there for its turn.
"""

from collections.abc import Collection, Iterator, Sequence
from sqlite3 import Connection
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Engine, Executable, Integer, bindparam, create_engine, event, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import InstrumentedAttribute, Session

from lti_tool.db.base import Base, Row
from lti_tool.db.writers import LONGEST_WAIT, FairConnection

R = TypeVar("R", bound=Row)
T = TypeVar("T")

#: Connections that a process keeps open between uses: one for each thread of a web process.
KEPT_CONNECTIONS = 8
#: Values in one `IN` list. SQLite takes 32,766 parameters in a statement, and PostgreSQL 65,535.
LONGEST_LIST = 10_000


def connect(url: str) -> Engine:
    address = make_url(url)
    # Database errors are logged, and parameters hold students' text.
    options: dict[str, Any] = {"hide_parameters": True}
    in_memory = address.get_backend_name() == "sqlite" and address.database in (None, "", ":memory:")
    if not in_memory:
        # The threads bound the connections. With a limit here, those that need a second one could wait on each other.
        options |= {"pool_size": KEPT_CONNECTIONS, "max_overflow": -1}
    if address.get_backend_name() != "sqlite":
        return create_engine(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True, **options)
    engine = create_engine(address, connect_args={"timeout": LONGEST_WAIT, "factory": FairConnection}, **options)

    @event.listens_for(engine, "connect")
    def configure(connection: Connection, _: object) -> None:
        # secure_delete: what is erased must not stay readable in the file's free pages.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def insert_new(db: Session, table: type[Base], rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows that no unique constraint already has."""
    insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
    if rows:
        db.execute(insert(table).on_conflict_do_nothing(), rows)


def get_or_create(db: Session, table: type[R], defaults: dict[str, Any] | None = None, **identity: Any) -> R:
    """The row with this unique identity, also when another process creates it at the same moment."""
    query = select(table).filter_by(**identity)
    if (row := db.scalar(query)) is not None:
        return row
    insert_new(db, table, [identity | (defaults or {})])
    return db.scalars(query).one()


def update_if(db: Session, statement: Executable) -> bool:
    """Run a conditional update, and tell whether its condition held."""
    db.flush()
    return db.connection().execute(statement).rowcount > 0


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices short enough for an `IN` list."""
    return (items[start : start + LONGEST_LIST] for start in range(0, len(items), LONGEST_LIST))


def among(column: InstrumentedAttribute[int], ids: Collection[int]) -> ColumnElement[bool]:
    """An `IN` list of any length: the ids are written into the statement, and so are no parameters."""
    return column.in_(bindparam(None, list(ids), type_=Integer, expanding=True, literal_execute=True))
