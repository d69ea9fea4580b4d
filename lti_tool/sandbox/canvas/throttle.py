"""Canvas's leaky bucket, with its default settings (app/middleware/request_throttle.rb)."""

import threading
import time

from flask import Response, abort, after_this_request

_FULL = 600
#: What drains in a second.
_OUTFLOW = 10
#: What a request holds while it runs.
_UP_FRONT = 50


class Bucket:
    """One teacher's. Canvas has one for each access token."""

    def __init__(self) -> None:
        #: What a request leaves behind: in Canvas, its seconds of work.
        self.cost = 0.02
        self.level = 0.0
        self.refusals = 0
        self._drained_at = time.monotonic()
        self._lock = threading.Lock()

    def admit(self) -> None:
        """Count the current request, or refuse it."""
        if self._pour(_UP_FRONT) >= _FULL:
            self._pour(-_UP_FRONT)
            self.refusals += 1
            abort(Response("403 Forbidden (Rate Limit Exceeded)\n", 403, {"X-Rate-Limit-Remaining": "0.0"}))
        after_this_request(self._settle)

    def _settle(self, reply: Response) -> Response:
        reply.headers["X-Rate-Limit-Remaining"] = str(_FULL - self._pour(self.cost - _UP_FRONT))
        return reply

    def _pour(self, amount: float) -> float:
        with self._lock:
            now = time.monotonic()
            drained = max(self.level - _OUTFLOW * (now - self._drained_at), 0)
            self.level = max(drained + amount, 0)
            self._drained_at = now
            return self.level
