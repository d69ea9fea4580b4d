"""Model outputs kept on disk, found by a hash of the model and its input. No text is stored."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

log = logging.getLogger(__name__)

# Under the 999 parameters that older SQLite allows a statement.
_KEYS_IN_QUERY = 500


def cache_key(model: str, item: str | tuple[str, str]) -> bytes:
    return hashlib.blake2b(json.dumps([model, item]).encode(), digest_size=16).digest()


class OutputCache:
    """A SQLite file that any number of processes can share. Without a folder it remembers nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._folder:
            with _survivable(), _transaction(self._folder) as database:
                for start in range(0, len(keys), _KEYS_IN_QUERY):
                    some = keys[start : start + _KEYS_IN_QUERY]
                    marks = ",".join("?" * len(some))
                    found.update(database.execute(f"SELECT key, value FROM outputs WHERE key IN ({marks})", some))
        return found

    def put_many(self, items: Mapping[bytes, bytes]) -> None:
        if self._folder:
            with _survivable(), _transaction(self._folder) as database:
                database.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", items.items())


@contextmanager
def _transaction(folder: Path) -> Iterator[sqlite3.Connection]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "outputs.sqlite", timeout=30)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB PRIMARY KEY, value BLOB NOT NULL)")
        yield database


@contextmanager
def _survivable() -> Iterator[None]:
    """A full disk or a damaged cache costs time, never a result."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        log.warning("The cache of model outputs can't be used: %s", error)
