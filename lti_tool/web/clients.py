"""One browser's or proxy's connection: when its request arrived, and how slow it may be. Extends Waitress's classes."""

import time
from datetime import datetime
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from lti_tool.db.base import now
from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.web.arrival import ARRIVED

#: Seconds without a byte either way. Longer than a proxy keeps an idle connection, so it never meets one closing.
LONGEST_SILENCE = 150
#: Seconds that any request may take to come in. Its bytes earn it more.
SENDING_TIME = 30
#: Bytes that earn a second: an eighth of a poor mobile line's rate.
SLOWEST_RATE = 1000
#: More than the application takes. The rest is read and dropped, so that the browser gets to see why it is refused.
MOST_KEPT = MAX_FILE_BYTES + 2 * MEGABYTE


class _Body(OverflowableBuffer):
    def append(self, data: bytes) -> None:
        if len(self) < MOST_KEPT:
            super().append(data)


class _Request(HTTPRequestParser):
    arrived: datetime

    def __init__(self, adjustments: Any) -> None:
        super().__init__(adjustments)
        self._begun = time.monotonic()

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        self.arrived = now()
        return int(super().received(data))

    def overdue(self) -> bool:
        earned: float = self.body_bytes_received / SLOWEST_RATE
        return time.monotonic() - self._begun > SENDING_TIME + earned


class _Task(WSGITask):
    request: _Request

    def get_environment(self) -> Any:
        return {**super().get_environment(), ARRIVED: self.request.arrived}


class Client(HTTPChannel):
    parser_class = _Request
    task_class = _Task
    #: The request that is coming in. Whole ones are in `requests` until they are answered.
    request: _Request | None
    last_activity: float

    @property
    def being_served(self) -> bool:
        return bool(self.requests or self.total_outbufs_len)

    @property
    def unfinished_bytes(self) -> int:
        """What is kept of a request that is still coming in."""
        return 0 if self.request is None else min(int(self.request.body_bytes_received), MOST_KEPT)

    def overdue(self) -> bool:
        """Whether the client has kept the server waiting too long. The tool's own slowness never counts."""
        if self.requests:
            return False
        if self.request is not None and self.request.overdue():
            return True
        return time.time() - self.last_activity > LONGEST_SILENCE

    def writable(self) -> bool:
        # The thread that answers sends what it can by itself. Waitress's loop would spin until it had let go.
        return not self.requests and bool(super().writable())

    def service(self) -> None:
        # No browser sends requests ahead. One who did, and read no reply, would have them all pile up here.
        with self.requests_lock:
            if len(self.requests) > 1:
                self.requests[0].headers["CONNECTION"] = "close"
        super().service()
