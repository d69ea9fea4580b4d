"""A backup is gzipped JSON lines: a header, then each table's column names and rows, then an end line.

It names its schema revision, and does not depend on the kind of database, so it also moves SQLite to PostgreSQL.
"""

import gzip
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, Any

from alembic import command
from alembic.runtime.migration import MigrationContext
from alembic.util import CommandError
from sqlalchemy import JSON, Connection, DateTime, Engine, LargeBinary, MetaData, Table, func, inspect, select

from lti_tool.db.migrations import alembic_config, exclusively
from lti_tool.messages import UserError

FORMAT = "groupgrade-backup-1"
#: Rows that are in memory at once.
_BATCH = 1000
#: How to read back the kinds of column that JSON has only as text.
_PARSERS: dict[type, Callable[[str], object]] = {DateTime: datetime.fromisoformat, LargeBinary: b64decode}


def write(engine: Engine, file: IO[bytes], secret: str | None) -> int:
    """Write one moment's rows, while the tool goes on running. Returns how many."""
    count = 0
    with engine.connect() as connection, gzip.open(file, "wt", compresslevel=3, encoding="utf-8") as lines:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        revision = MigrationContext.configure(connection).get_current_revision()
        print(json.dumps({"format": FORMAT, "revision": revision, "secret": secret}), file=lines)
        for table in _tables(connection).values():
            print(json.dumps({"table": table.name, "columns": table.columns.keys()}), file=lines)
            in_order = select(table).order_by(*table.primary_key)
            for row in connection.execute(in_order.execution_options(yield_per=_BATCH)):
                print(json.dumps(list(row), default=_as_text), file=lines)
                count += 1
        print(json.dumps({"rows": count}), file=lines)
    return count


def restore(engine: Engine, path: Path, adopt_secret: Callable[[str | None], None]) -> int:
    """Fill an empty database, all or nothing, and migrate it to this release. Returns the number of rows."""
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file, exclusively(engine) as connection:
            lines = map(json.loads, file)
            header = next(lines)
            if header["format"] != FORMAT:
                raise UserError("The backup has format %(format)s, which this release does not read.", **header)
            if inspect(connection).get_table_names():
                raise UserError("The database is not empty. Restore into a new data folder or a new database.")
            command.upgrade(alembic_config(connection), header["revision"])
            count = _insert(connection, lines)
            command.upgrade(alembic_config(connection), "head")
            adopt_secret(header["secret"])
    except CommandError:
        raise UserError("The backup was made by a later release of groupgrade. Upgrade first.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, StopIteration):
        raise UserError("%(path)s is damaged, cut short, or not a groupgrade backup.", path=path) from None
    return count


def _tables(connection: Connection) -> dict[str, Table]:
    """As the database has them, not as this release's code does, with parents first."""
    metadata = MetaData()
    metadata.reflect(connection)
    for column in chain.from_iterable(table.columns for table in metadata.tables.values()):
        if isinstance(column.type, JSON):
            column.type = JSON(none_as_null=True)
    return {table.name: table for table in metadata.sorted_tables if table.name != "alembic_version"}


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()


def _records(table: Table, columns: list[str], rows: Iterable[list[Any]]) -> Iterator[dict[str, Any]]:
    parsers: dict[str, Callable[[str], object]] = {}
    for kind, parse in _PARSERS.items():
        parsers |= {name: parse for name in columns if isinstance(table.c[name].type, kind)}
    for row in rows:
        record = dict(zip(columns, row, strict=True))
        yield record | {name: parse(record[name]) for name, parse in parsers.items() if record[name] is not None}


def _insert(connection: Connection, lines: Iterator[Any]) -> int:
    tables = _tables(connection)
    count = 0
    heading: dict[str, Any] = {}
    for are_rows, run in groupby(lines, lambda line: isinstance(line, list)):
        if not are_rows:
            *_, heading = run
            continue
        table = tables[heading["table"]]
        records = _records(table, heading["columns"], run)
        while batch := list(islice(records, _BATCH)):
            connection.execute(table.insert(), batch)
            count += len(batch)
        _continue_ids(connection, table)
    if heading.get("rows") != count:
        raise EOFError
    if connection.dialect.name == "sqlite" and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise ValueError("A row refers to one that is missing.")
    return count


def _continue_ids(connection: Connection, table: Table) -> None:
    """PostgreSQL does not move a sequence past ids that were given with their rows."""
    serial = table.autoincrement_column
    if connection.dialect.name == "postgresql" and serial is not None:
        sequence = func.pg_get_serial_sequence(f'"{table.name}"', serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))
