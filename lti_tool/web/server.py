"""One web process: `python -m lti_tool.web.server FD`, where FD is the listening socket that `serve` holds.

Waitress reads every request whole, and buffers every reply, in one event loop. So a slow client never has a thread.
"""

import gc
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from lti_tool.logs import configure_logging
from lti_tool.settings import Settings
from lti_tool.web.app import create_app
from lti_tool.web.clients import Client
from lti_tool.web.lms_waits import SPARE_THREAD

#: Requests that are worked on at once. Those that wait for an LMS come on top.
THREADS = 8
#: Open connections, if the system allows the files. Past this, each new one replaces the one that is longest silent.
MOST_CONNECTIONS = 2000
#: A connection has a socket, and may have its request and its reply in files. The fourth is room for the tool's own.
FILES_PER_CONNECTION = 4
#: Bytes of unfinished requests, which wait on the disk: twenty of the largest uploads. Anyone can send them.
MOST_UNFINISHED = 2**30
#: Seconds that requests in hand get to finish when the server is stopped.
GRACE = 4
#: Seconds between looks for clients that are too slow.
PATROL = 1
#: New objects before Python looks for unreachable circles. A large class's page makes about this many, none in one.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


class WebServer:
    def __init__(self, app: Flask, listener: socket.socket, most_connections: int) -> None:
        self._most_connections = most_connections
        self._sockets: dict[int, Any] = {}
        self._threads = THREADS
        self._threads_lock = threading.Lock()
        self._stopping = False
        self._waitress: Any = create_server(
            app,
            map=self._sockets,
            sockets=[listener],
            threads=THREADS,
            backlog=2048,
            ident="groupgrade",
            asyncore_use_poll=True,
            recv_bytes=64 * 1024,
            max_request_header_size=64 * 1024,
            log_socket_errors=False,
            # At its limit Waitress accepts nobody, and at this mark it has a thread wait for the reader.
            connection_limit=sys.maxsize,
            outbuf_high_watermark=2**40,
            # `Client.overdue` takes the place of this time-out, which a byte a minute or an unread reply escapes.
            channel_timeout=2**30,
        )
        self._waitress.channel_class = Client
        app.extensions[SPARE_THREAD] = self._spare_thread

    def run(self) -> None:
        """Serve until `stop`, then finish the requests in hand."""
        next_patrol = 0.0
        while not self._stopping:
            self._poll()
            self._make_room()
            if time.monotonic() > next_patrol:
                next_patrol = time.monotonic() + PATROL
                self._drop_overdue()
                self._spare_the_disk()
        self._waitress.accepting = False
        end = time.monotonic() + GRACE
        while time.monotonic() < end and any(client.being_served for client in self._clients()):
            self._poll()
        self._waitress.task_dispatcher.shutdown(timeout=0.5)
        wasyncore.close_all(self._sockets)

    def stop(self) -> None:
        self._stopping = True

    def _poll(self) -> None:
        wasyncore.loop(timeout=0.25, use_poll=True, map=self._sockets, count=1)

    def _clients(self) -> list[Client]:
        return list(self._waitress.active_channels.values())

    def _make_room(self) -> None:
        if len(self._waitress.active_channels) <= self._most_connections:
            return
        if waited_for := [client for client in self._clients() if not client.requests]:
            min(waited_for, key=lambda client: client.last_activity).handle_close()

    def _drop_overdue(self) -> None:
        for client in self._clients():
            if client.overdue():
                client.handle_close()

    def _spare_the_disk(self) -> None:
        """Drops the largest first, so never a hand-in."""
        kept = 0
        for client in sorted(self._clients(), key=lambda client: client.unfinished_bytes):
            kept += client.unfinished_bytes
            if kept > MOST_UNFINISHED:
                client.handle_close()

    @contextmanager
    def _spare_thread(self) -> Iterator[None]:
        self._add_threads(1)
        try:
            yield
        finally:
            self._add_threads(-1)

    def _add_threads(self, count: int) -> None:
        with self._threads_lock:
            self._threads += count
            self._waitress.task_dispatcher.set_thread_count(self._threads)


def _allowed_connections() -> int:
    """Ask the system for enough open files, and tell how many connections those that it gives will bear."""
    wanted = MOST_CONNECTIONS * FILES_PER_CONNECTION
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        soft = wanted
    return soft // FILES_PER_CONNECTION


def main(descriptor: int) -> None:
    configure_logging(Settings())
    server = WebServer(create_app(), socket.socket(fileno=descriptor), _allowed_connections())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop())
    # What has been loaded by now stays. Searching it again and again would take a third of a large page's time.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    server.run()


if __name__ == "__main__":
    main(int(sys.argv[1]))
