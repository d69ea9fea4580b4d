"""HTTP to one platform: its own addresses only, with deadlines, cached tokens and paging."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urljoin
from uuid import uuid4

import jwt
import requests

from lti_tool.lms.errors import Gone, LmsError, Throttled, TransientError
from lti_tool.lms.public_keys import Keys, PublicKeys
from lti_tool.lms.registration import Registration, SigningKey, origin
from lti_tool.lms.transport import exchange, session
from lti_tool.messages import N_

#: A download passes from the LMS to its file store in one or two.
MOST_REDIRECTS = 5
#: A file gets this many times as long as a call.
DOWNLOAD_FACTOR = 3
#: Pages of one listing. Canvas has 50 people to a page at least, so no class is this long.
MOST_PAGES = 5000
#: Seconds by which a token request is dated back, for an LMS whose clock is behind.
BACKDATING = 30
#: Seconds for which a token request is valid.
_ASSERTION_LIFETIME = 300
#: Seconds, for an access token whose lifetime the LMS does not give.
_USUAL_TOKEN_LIFETIME = 3600
#: The part of its lifetime after which a token is replaced, so that none expires on its way.
_RENEW_AFTER = 0.9
#: Seconds for which a thread waits for the token that another is asking for.
_GRANT_WAIT = 1


def refusal(reply: requests.Response) -> LmsError:
    """The meaning of an error reply, where no LMS gives it a meaning of its own."""
    status = reply.status_code
    # Older Canvas throttles with 403.
    if status == 429 or (status == 403 and "Rate Limit Exceeded" in reply.text):
        return Throttled(N_("The LMS asked for a pause."))
    if status >= 500 or status == 408:
        return TransientError(N_("The LMS had an internal error (HTTP %(status)s)."), status=status)
    if status in (401, 403, 412):
        return LmsError(
            N_("The LMS denied access (HTTP %(status)s). Ask its administrator to check the tool's services."),
            status=status,
        )
    if status == 404:
        return Gone(N_("The LMS no longer has this activity or course."))
    return LmsError(N_("The LMS refused the request (HTTP %(status)s)."), status=status)


def json_of(reply: requests.Response, **options: Any) -> Any:
    try:
        return reply.json(**options)
    except requests.JSONDecodeError:
        raise TransientError(N_("The LMS sent a reply that cannot be read. It may be under maintenance.")) from None


class Connection:
    """Keep one per registration: hosted Canvases share an issuer, and must not share tokens."""

    def __init__(self, registration: Registration, signing_key: Callable[[], SigningKey], timeout: float) -> None:
        self.registration = registration
        self.signing_key = signing_key
        self._timeout = timeout
        self._http = session()
        self._tokens: dict[str, tuple[str, float]] = {}
        self._granting = threading.Lock()
        self.public_keys = PublicKeys(origin(registration.jwks_url), self._read_keys, timeout)

    def send(self, method: str, url: str, **options: Any) -> requests.Response:
        self.registration.check_own(url)
        return exchange(self._http, method, url, self._timeout, **options)

    def download(self, url: str, stores: re.Pattern[str]) -> bytes:
        """A file at a signed address, which may lead on to one of the LMS's file stores. No token is sent."""
        for _ in range(MOST_REDIRECTS):
            if not stores.fullmatch(origin(url)):
                self.registration.check_own(url)
            reply = exchange(self._http, "GET", url, DOWNLOAD_FACTOR * self._timeout)
            if not reply.is_redirect:
                break
            url = urljoin(url, reply.headers["Location"])
        if reply.status_code >= 300:
            raise refusal(reply)
        return reply.content

    def call(
        self,
        method: str,
        url: str,
        scope: str,
        headers: dict[str, str],
        explain: Callable[[requests.Response], LmsError] = refusal,
        **options: Any,
    ) -> requests.Response:
        """Call an LTI service. A rejected token is renewed once."""
        for _ in range(2):
            reply = self.send(method, url, headers=headers | {"Authorization": self._bearer(scope)}, **options)
            if reply.status_code != 401:
                break
            self._tokens.pop(scope, None)
        if reply.status_code >= 300:
            raise explain(reply)
        return reply

    def pages(
        self,
        url: str,
        scope: str,
        media_type: str,
        params: dict[str, str],
        explain: Callable[[requests.Response], LmsError] = refusal,
    ) -> Iterator[Any]:
        """Every page of a listing. No `limit` is sent: Moodle's paging is broken, and it needs none."""
        seen = set()
        for _ in range(MOST_PAGES):
            reply = self.call("GET", url, scope, {"Accept": media_type}, explain, params=params)
            yield json_of(reply)
            url = reply.links.get("next", {}).get("url", "")
            if not url or url in seen:
                return
            seen.add(url)
            params = {}
        raise LmsError(N_("The LMS sent a list that does not end."))

    def check_keys(self) -> None:
        """Raise unless the platform's keys can be read now."""
        self._read_keys()

    def check_grant(self, scope: str) -> None:
        """Raise unless the LMS gives a token for this scope now."""
        self._grant(scope)

    def _read_keys(self) -> Keys:
        reply = self.send("GET", self.registration.jwks_url)
        try:
            keys = jwt.PyJWKSet.from_json(reply.text).keys
        except (ValueError, AttributeError, jwt.PyJWTError):
            fault = type(refusal(reply))
            raise fault(N_("The LMS's public keys cannot be read at %(url)s."), url=reply.url) from None
        return {key.key_id: key for key in keys if key.key_id}

    def _bearer(self, scope: str) -> str:
        if not (token := self._valid_token(scope)):
            # Threads that start together share one grant. If that is slow in coming, each asks for its own.
            first = self._granting.acquire(timeout=_GRANT_WAIT)
            try:
                token = self._valid_token(scope) or self._new_token(scope)
            finally:
                if first:
                    self._granting.release()
        return f"Bearer {token}"

    def _valid_token(self, scope: str) -> str | None:
        token, expires = self._tokens.get(scope, (None, 0.0))
        return token if time.monotonic() < expires else None

    def _new_token(self, scope: str) -> str:
        grant = self._grant(scope)
        token: str = grant["access_token"]
        lifetime = float(grant.get("expires_in", _USUAL_TOKEN_LIFETIME))
        self._tokens[scope] = token, time.monotonic() + _RENEW_AFTER * lifetime
        return token

    def _grant(self, scope: str) -> dict[str, Any]:
        client_id = self.registration.client_id
        url = self.registration.token_url
        key = self.signing_key()
        issued = int(time.time()) - BACKDATING
        claims = {"iss": client_id, "sub": client_id, "aud": url, "iat": issued, "exp": issued + _ASSERTION_LIFETIME}
        assertion = jwt.encode(claims | {"jti": uuid4().hex}, key.private_pem, "RS256", {"kid": key.kid})
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": assertion,
            "scope": scope,
        }
        reply = self.send("POST", url, data=form)
        if reply.status_code < 300:
            grant: dict[str, Any] = json_of(reply)
            return grant
        error = refusal(reply)
        if isinstance(error, TransientError):
            raise error
        # Moodle answers 404 when it cannot fetch the tool's keys.
        raise LmsError(
            N_(
                "The LMS gave the tool no access token (HTTP %(status)s). Ask its administrator to check the tool's "
                "services, and that the LMS can reach the tool's public keys."
            ),
            status=reply.status_code,
        )
