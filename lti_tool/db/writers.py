"""Fair turns at SQLite's one write lock.

SQLite has a waiting writer sleep for up to a tenth of a second between tries, so one that writes piece after piece
takes the lock back every time. Here a writer first passes a turnstile, and keeps it shut until it has the lock. The
writer before it then has to queue for its next piece like any other, whichever thread or process it is in.
"""

import fcntl
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

#: Seconds that a writer waits for the lock.
LONGEST_WAIT = 60
#: Milliseconds between tries of the one writer at the front.
_RETRY_MS = 2
#: The statements before which Python's driver would begin a transaction.
_WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE|REPLACE)\b", re.IGNORECASE)


class FairConnection(sqlite3.Connection):
    def __init__(self, database: str, *arguments: Any, **options: Any) -> None:
        super().__init__(database, *arguments, **options)
        self._folder = Path(database).absolute().parent

    def cursor(self, factory: Any = None) -> Any:
        return super().cursor(factory or _Cursor)

    def prepare_for(self, sql: str) -> None:
        if self.in_transaction or self.isolation_level is None or not _WRITE.match(sql):
            return
        end = time.monotonic() + LONGEST_WAIT
        (usual_timeout,) = self.execute("PRAGMA busy_timeout").fetchone()
        self.execute(f"PRAGMA busy_timeout={_RETRY_MS}")
        try:
            with _turnstile(self._folder):
                self._begin_by(end)
        finally:
            self.execute(f"PRAGMA busy_timeout={usual_timeout}")

    def _begin_by(self, end: float) -> None:
        while not self.in_transaction:
            try:
                self.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > end:
                    raise


class _Cursor(sqlite3.Cursor):
    connection: FairConnection

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        self.connection.prepare_for(sql)
        return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Self:
        self.connection.prepare_for(sql)
        return super().executemany(sql, parameters)


@contextmanager
def _turnstile(folder: Path) -> Iterator[None]:
    """A lock on the database's folder: it needs no room on the disk, and ends with the process that holds it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
