"""Failures on request, as a busy LMS or a bad network produces them."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus

from flask import Response, abort, after_this_request, request

KINDS = ("400", "422", "500", "throttle", "throttle-403", "timeout", "drop-reply")
#: Writing a grade, reading one and listing people are the same three services through LTI and through an LMS's API.
SERVICES = ("scores", "results", "members", "lineitems", "token", "assignments", "submissions")
_NAMES_A_USER = re.compile(r"\buser_?ids?\b", re.IGNORECASE)


class Faults:
    """The faults of one service happen in the order in which they were asked for."""

    def __init__(self, hang: Callable[[], float]) -> None:
        self._hang = hang
        self._lock = threading.Lock()
        self._plans: dict[str, deque[tuple[str | None, int]]] = {service: deque() for service in SERVICES}
        #: The kind of fault, by service and user id.
        self._personal: dict[tuple[str, str], str] = {}

    def plan(self, kind: str, times: int, after: int, service: str) -> None:
        _check(kind, service)
        with self._lock:
            self._plans[service].extend(step for step in ((None, after), (kind, times)) if step[1] > 0)

    def single_out(self, user_id: str, kind: str, service: str = "scores") -> None:
        """Spoil every request to a service that is about this user."""
        _check(kind, service)
        with self._lock:
            self._personal[service, user_id] = kind

    def clear(self) -> None:
        with self._lock:
            self._personal.clear()
            for plan in self._plans.values():
                plan.clear()

    def strike(self, service: str, about: Iterable[str] = ()) -> None:
        """Spoil the current request if its turn has come. Only "drop-reply" lets it take effect."""
        personal = (self._personal.get((service, user_id)) for user_id in (*about, *_user_ids()))
        match next(filter(None, personal), None) or self._next(service):
            case "400" | "422" | "500" as status:
                abort(Response(HTTPStatus(int(status)).phrase, int(status)))
            case "throttle":
                abort(_throttled(429, "Too Many Requests"))
            case "throttle-403":
                abort(_throttled(403, "Forbidden"))
            case "timeout":
                time.sleep(self._hang())
                abort(Response("Gateway Timeout", 504))
            case "drop-reply":
                after_this_request(lambda _: Response(_broken_off(), headers={"Content-Length": "100"}))

    def _next(self, service: str) -> str | None:
        with self._lock:
            plan = self._plans[service]
            if not plan:
                return None
            kind, times = plan.popleft()
            if times > 1:
                plan.appendleft((kind, times - 1))
            return kind


def _check(kind: str, service: str) -> None:
    if kind not in KINDS or service not in SERVICES:
        raise ValueError(f"A fault is one of {KINDS}, on one of {SERVICES}")


def _user_ids() -> list[str]:
    """Whom the current request is about, wherever its service names that."""
    body = request.get_json(silent=True)
    fields = request.values.to_dict() | (request.view_args or {}) | (body if isinstance(body, dict) else {})
    named = [str(value) for name, value in fields.items() if _NAMES_A_USER.search(name)]
    return [*named, *request.values.getlist("student_ids[]")]


def _throttled(status: int, phrase: str) -> Response:
    headers = {"X-Rate-Limit-Remaining": "0.0"}
    return Response(f"{status} {phrase} (Rate Limit Exceeded)\n", status, headers, mimetype="text/plain")


def _broken_off() -> Iterator[bytes]:
    # WSGI cannot close a socket, but servers do so when a reply fails half-way.
    yield b"{"
    raise ConnectionResetError
