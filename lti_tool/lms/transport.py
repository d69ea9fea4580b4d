"""One HTTP exchange with an LMS, with a deadline for the whole of it and a limit on the reply's size.

The time-out of `requests` is for each read, so by itself it lets a reply that drips go on for ever.
"""

import io
import socket
import time
from contextvars import ContextVar
from functools import lru_cache
from http.client import HTTPResponse
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, ReadTimeoutError

from lti_tool.lms.errors import LmsError, TransientError
from lti_tool.lms.registration import origin
from lti_tool.lms.waits import TOO_SLOW, patience
from lti_tool.messages import N_

#: Unpacked. Moodle lists a whole assignment's texts in one reply.
LARGEST_REPLY_MB = 100
#: Seconds for each of a host's addresses to take the connection, so that a dead one leaves time for the next.
CONNECT_TIME = 5
_PIECE = 64 * 1024

#: When the current exchange must be over, by `time.monotonic`.
_deadline: ContextVar[float] = ContextVar("deadline")


def session() -> requests.Session:
    http = requests.Session()
    # `exchange` supplies the environment's settings. This also keeps a .netrc from replacing a token.
    http.trust_env = False
    http.headers["User-Agent"] = "groupgrade"
    http.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    for scheme in ("http://", "https://"):
        http.mount(scheme, _BoundedAdapter())
    return http


def exchange(http: requests.Session, method: str, url: str, timeout: float, **options: Any) -> requests.Response:
    """`http` comes from `session`. Redirects are not followed."""
    site = origin(url)
    caller = patience.get()
    seconds = min(timeout, caller.seconds)
    options |= _environment(site)
    options["timeout"] = (min(seconds, CONNECT_TIME), seconds)
    _deadline.set(time.monotonic() + seconds)
    try:
        with caller.waiting(site, shared=False):
            return http.request(method, url, allow_redirects=False, **options)
    except (requests.Timeout, ReadTimeoutError):
        raise TransientError(TOO_SLOW) from None
    except (requests.RequestException, HTTPError):
        raise TransientError(N_("The LMS at %(site)s cannot be reached."), site=site) from None


@lru_cache(maxsize=256)
def _environment(site: str) -> dict[str, Any]:
    """The proxy and certificates for a site. Looking them up would be a third of each request's cost."""
    return dict(requests.Session().merge_environment_settings(site, {}, None, None, None))


class _BoundedAdapter(HTTPAdapter):
    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        pool.ConnectionCls = _punctual(type(pool).ConnectionCls)
        return pool

    def send(self, *arguments: Any, **options: Any) -> requests.Response:
        reply = super().send(*arguments, **options)
        body = io.BytesIO()
        with reply:
            for piece in reply.raw.stream(_PIECE, decode_content=True):
                body.write(piece)
                if body.tell() > LARGEST_REPLY_MB * 2**20:
                    raise LmsError(N_("The LMS sent a reply of more than %(most)s MB."), most=LARGEST_REPLY_MB)
        body.seek(0)
        reply.raw = body
        return reply


@lru_cache
def _punctual(connection_class: type) -> type:
    """The same kind of connection (plain, TLS or through a proxy), reading its replies against the deadline."""
    return type(connection_class.__name__, (connection_class,), {"response_class": _PunctualResponse})


class _PunctualResponse(HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp = io.BufferedReader(_PunctualReader(sock, self.fp.detach()))


class _PunctualReader(io.RawIOBase):
    """Gives each read, of headers or body, only the time that is left."""

    def __init__(self, sock: socket.socket, stream: Any) -> None:
        self._socket = sock
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = _deadline.get() - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        return int(self._stream.readinto(buffer))

    def close(self) -> None:
        self._stream.close()
        super().close()
