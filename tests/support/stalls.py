"""Peers that stop half-way: an LMS that hangs or drips, and clients that never finish. All on loopback."""

import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

from werkzeug import Response

#: Seconds after which a hang ends by itself, should a test forget it.
LONGEST_HANG = 300
FORM = b"POST /lti/login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-www-form-urlencoded\r\n"
#: Nothing, half the headers, half a body, and half a chunked body.
HALF_SENT = (
    b"",
    FORM,
    FORM + b"Content-Length: 100\r\n\r\niss=",
    FORM + b"Transfer-Encoding: chunked\r\n\r\n4\r\niss=\r\n",
)


class Hang:
    """Until it is ended, a campus's LMS answers no request whose address has `marker` in it."""

    def __init__(self, campus, marker=""):
        self.requests = []
        self._marker = marker
        self._server = campus.server
        self._app = campus.server.app
        self._ended = threading.Event()
        campus.server.app = self._serve

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.app = self._app
        self._ended.set()

    def _serve(self, environ, start_response):
        if self._marker not in environ["PATH_INFO"]:
            return self._app(environ, start_response)
        self.requests.append(environ["PATH_INFO"])
        self._ended.wait(LONGEST_HANG)
        return Response(status=504)(environ, start_response)


@contextmanager
def stalled_connections(port, count, wrap=lambda connection: connection):
    """That many connections to a port of this machine, each stopped somewhere in its request."""
    with ExitStack() as stack:
        connections = []
        for number in range(count):
            connection = stack.enter_context(wrap(socket.create_connection(("127.0.0.1", port), timeout=60)))
            connection.sendall(HALF_SENT[number % len(HALF_SENT)])
            connections.append(connection)
        yield connections


def is_open(connection):
    """Whether the server has neither answered nor hung up."""
    connection.setblocking(False)
    try:
        connection.recv(1, socket.MSG_PEEK)
    except BlockingIOError:
        return True
    except ConnectionError:
        pass
    return False


@contextmanager
def dripping_server(start, drop, pause=0.02, drops=500):
    """Answers one request with `start` and then drop after drop. Yields its address and an event for the last drop."""
    all_sent = threading.Event()

    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(start)
            for _ in range(drops):
                connection.sendall(drop)
                all_sent.wait(pause)
            all_sent.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", all_sent
