"""A request that waits for an LMS does so briefly, and at no cost to any other request."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from flask import Flask, current_app, g

from lti_tool.lms.errors import TransientError
from lti_tool.lms.waits import TOO_SLOW, patience

#: Where a server with a fixed number of threads puts a context manager that lends it one more.
SPARE_THREAD = "groupgrade.spare_thread"
#: Seconds for which a request waits.
LONGEST_WAIT = 5
#: Calls to one site at once. Few, because each may hold a database connection.
MOST_CALLS = 4
#: Launches that wait for one fetch of a site's keys. A whole class may, and they hold nothing but a sleeping thread.
MOST_SHARING = 150


class RequestPatience:
    """The `Patience` of all requests in a process."""

    seconds: float = LONGEST_WAIT

    def __init__(self) -> None:
        self._waiting: Counter[tuple[str, bool]] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def waiting(self, site: str, *, shared: bool) -> Iterator[None]:
        line = (site, shared)
        with self._lock:
            if self._waiting[line] >= (MOST_SHARING if shared else MOST_CALLS):
                raise TransientError(TOO_SLOW)
            self._waiting[line] += 1
        spare_thread = current_app.extensions.get(SPARE_THREAD, nullcontext)
        try:
            with spare_thread():
                yield
        finally:
            with self._lock:
                self._waiting -= Counter([line])


_PATIENCE = RequestPatience()


def limit_lms_waits(app: Flask) -> None:
    """For every page, so that none can wait long for an LMS."""

    @app.before_request
    def hurry() -> None:
        g.earlier_patience = patience.set(_PATIENCE)

    @app.teardown_request
    def stop_hurrying(_: BaseException | None) -> None:
        if earlier := g.pop("earlier_patience", None):
            patience.reset(earlier)
