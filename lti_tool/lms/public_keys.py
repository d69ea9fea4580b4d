"""A platform's signing keys. They are fetched on a thread of their own, one fetch for all the launches that need it."""

import threading
import time
from collections.abc import Callable
from math import inf

import jwt

from lti_tool.lms.errors import LmsError, TransientError
from lti_tool.lms.waits import TOO_SLOW, patience

#: Seconds after which the keys are fetched again, so that a withdrawn key stops working.
LIFETIME = 600
#: Seconds for which the last keys still serve while the LMS's key address is down.
LIFETIME_IN_AN_OUTAGE = 24 * 3600
#: Seconds that a fetch gets before launches go on with the last keys.
REFRESH_WAIT = 1
#: Seconds for which a failed fetch answers for the next.
FAILURE_MEMORY = 5

Keys = dict[str, jwt.PyJWK]


class _Fetch:
    def __init__(self) -> None:
        self.begun = time.monotonic()
        self.ended = inf
        self.over = threading.Event()
        self.error: LmsError | None = None

    def stands(self) -> bool:
        """Whether it is under way or has only just failed. Either way another would be of no use."""
        if not self.over.is_set():
            return True
        return self.error is not None and time.monotonic() - self.ended < FAILURE_MEMORY


class PublicKeys:
    def __init__(self, site: str, read: Callable[[], Keys], timeout: float) -> None:
        self._site = site
        self._read = read
        self._timeout = timeout
        self._keys: Keys = {}
        self._fetched = -inf
        self._latest: _Fetch | None = None
        self._lock = threading.Lock()

    def get(self, kid: str) -> jwt.PyJWK | None:
        """The key of that id. An unknown id may be a rotation, so it has the keys fetched again."""
        if key := self._younger_than(LIFETIME, kid):
            return key
        fetch = self._shared_fetch()
        known = self._younger_than(LIFETIME_IN_AN_OUTAGE, kid)
        try:
            self._wait(fetch, REFRESH_WAIT if known else self._timeout)
        except TransientError:
            if known:
                return known
            raise
        return self._keys.get(kid)

    def _younger_than(self, seconds: float, kid: str) -> jwt.PyJWK | None:
        with self._lock:
            return self._keys.get(kid) if time.monotonic() - self._fetched < seconds else None

    def _shared_fetch(self) -> _Fetch:
        with self._lock:
            if self._latest is None or not self._latest.stands():
                self._latest = _Fetch()
                threading.Thread(target=self._run, args=(self._latest,), daemon=True).start()
            return self._latest

    def _wait(self, fetch: _Fetch, seconds: float) -> None:
        """The time counts from the fetch's start, so nobody waits for one that is known to hang."""
        caller = patience.get()
        left = fetch.begun + min(seconds, caller.seconds) - time.monotonic()
        if left > 0 and not fetch.over.is_set():
            with caller.waiting(self._site, shared=True):
                fetch.over.wait(left)
        if not fetch.over.is_set():
            raise TransientError(TOO_SLOW)
        if error := fetch.error:
            # Each thread raises one of its own, because raising adds to an exception's traceback.
            raise type(error)(error.template, **error.values)

    def _run(self, fetch: _Fetch) -> None:
        try:
            keys = self._read()
            with self._lock:
                self._keys = keys
                self._fetched = time.monotonic()
        except LmsError as error:
            fetch.error = error
        except Exception:
            fetch.error = TransientError(TOO_SLOW)
            raise
        finally:
            fetch.ended = time.monotonic()
            fetch.over.set()
