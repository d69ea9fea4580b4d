"""Whether the database takes writes. Reads go on working on a full disk, so they prove nothing."""

import os
import sqlite3
import threading
import time
from contextlib import suppress
from math import inf

from redis import Redis, RedisError
from sqlalchemy import Engine, delete, event, insert, select
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError

from lti_tool.db.platforms import ToolKey
from lti_tool.db.probes import Probe

#: Seconds for which a trial's result answers every probe, and for which a probe waits for the next result.
FRESH = 1
#: Seconds after which a trial that has not ended counts as failed.
LONGEST_TRIAL = 10
#: Several pages, so that the trial needs room as a hand-in does.
TRIAL_BYTES = 16 * 1024
#: Seconds for which a real write's failure counts, in every process. A trial may fit where that write did not.
FAILURE_MEMORY = 10

_FAILED_LATELY = "groupgrade:write-failed"
_SQLITE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")
#: disk_full, io_error and read_only_sql_transaction.
_POSTGRESQL_FAULTS = ("53100", "58030", "25006")


class Storage:
    def __init__(self, database: Engine, redis: Redis) -> None:
        self._database = database
        self._redis = redis
        self._lock = threading.Lock()
        self._over = threading.Event()
        self._over.set()
        self._begun = -inf
        #: The result of the last trial that ended.
        self._passed: bool | None = None
        event.listen(database, "handle_error", self._note_failure)

    def works(self) -> bool:
        """However often this is asked, one trial runs at a time, and nobody waits long for it."""
        with suppress(RedisError):
            if self._redis.exists(_FAILED_LATELY):
                return False
        with self._lock:
            if self._over.is_set() and self._age() > FRESH:
                self._begun = time.monotonic()
                self._over.clear()
                threading.Thread(target=self._try, daemon=True).start()
        wait = LONGEST_TRIAL if self._passed is None else FRESH
        ended = self._over.wait(max(0, wait - self._age()))
        if not ended and self._age() >= LONGEST_TRIAL:
            return False
        return bool(self._passed)

    def _age(self) -> float:
        return time.monotonic() - self._begun

    def _try(self) -> None:
        try:
            with self._database.begin() as connection:
                has_key = connection.scalar(select(ToolKey.id).limit(1)) is not None
                connection.execute(insert(Probe).values(filling=os.urandom(TRIAL_BYTES)))
                connection.execute(delete(Probe))
        except DBAPIError:
            self._passed = False
        else:
            self._passed = has_key
        finally:
            self._over.set()

    def _note_failure(self, context: ExceptionContext) -> None:
        if _is_storage_fault(context.original_exception):
            with suppress(RedisError):
                self._redis.set(_FAILED_LATELY, 1, ex=FAILURE_MEMORY)


def _is_storage_fault(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):
        return getattr(error, "sqlite_errorname", "").startswith(_SQLITE_FAULTS)
    return getattr(error, "sqlstate", None) in _POSTGRESQL_FAULTS
