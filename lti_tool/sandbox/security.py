"""The platform's key, the checks on what the tool signs, and access tokens."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import request
from lti1p3platform import exceptions
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.registration import Registration as LibraryRegistration

from lti_tool.sandbox.claims import LTI
from lti_tool.sandbox.state import State

ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

# The library's errors have no common base, and it lets malformed messages raise built-in ones.
_LIBRARY_ERRORS = (
    exceptions.LtiException,
    exceptions.LtiDeepLinkingResponseException,
    exceptions.MissingRequiredClaim,
    exceptions.UnsupportedGrantType,
    jwt.PyJWTError,
    AttributeError,
    KeyError,
    TypeError,
)


class Refused(Exception):
    """A message from the tool failed a check."""


class ToolKeysUnreachable(Refused):
    pass


@dataclass(frozen=True)
class Registration:
    issuer: str
    client_id: str
    deployment_id: str
    auth_url: str
    token_url: str
    jwks_url: str


class Key:
    def __init__(self, pem: str | None = None) -> None:
        # Given a PEM, the library would parse and check it anew for each signature, which is slow.
        self.private: Any
        if pem:
            self.private = serialization.load_pem_private_key(pem.encode(), None)
        else:
            self.private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.pem: str = self.private.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        ).decode()
        self.jwk: dict[str, Any] = LibraryRegistration.get_jwk(self.pem)

    def sign(self, claims: dict[str, Any]) -> str:
        return str(LibraryRegistration.encode_and_sign(claims, self.private, {"kid": self.jwk["kid"]}))


class Issuer(Protocol):
    """What the checks need of the site."""

    registration: Registration
    tool_url: str
    key: Key
    state: State

    def now(self) -> datetime: ...


class _Verifier(LTI1P3PlatformConfAbstract):
    """The library's checks and those it lacks. It keeps the message on itself, so use one per request."""

    def __init__(self, lms: Issuer, audience: str, unique: str, first_use: Callable[[str], bool]) -> None:
        self._lms = lms
        self._audience = audience
        self._unique = unique
        self._first_use = first_use
        self.claims: dict[str, Any] = {}
        super().__init__()
        # Times are checked below, on the LMS's own clock.
        self._jwt_verify_options |= {"verify_exp": False, "verify_iat": False, "verify_nbf": False}

    def init_platform_config(self, **kwargs: Any) -> None:
        self._registration = self.get_registration_by_params()
        self.set_accepted_deeplinking_types(["ltiResourceLink"])

    def get_registration_by_params(self, **kwargs: Any) -> LibraryRegistration:
        lms = self._lms
        registration = LibraryRegistration().set_iss(lms.registration.issuer).set_client_id(lms.registration.client_id)
        return registration.set_platform_private_key(lms.key.private).set_tool_key_set_url(f"{lms.tool_url}/lti/jwks")

    def fetch_public_key(self, key_set_url: str) -> Any:
        try:
            return super().fetch_public_key(key_set_url)
        except exceptions.LtiException:
            raise ToolKeysUnreachable(f"The tool's keys cannot be read at {key_set_url}") from None

    def tool_validate_and_decode(self, jwt_token_string: str) -> dict[str, Any]:
        claims: dict[str, Any] = super().tool_validate_and_decode(jwt_token_string)
        audience = claims.get("aud")
        now = self._lms.now().timestamp()
        if self._audience not in (audience if isinstance(audience, list) else [audience]):
            raise Refused("the 'aud' is invalid")
        if claims.get("iss") != self._lms.registration.client_id:
            raise Refused("the 'iss' is not the client id")
        if claims["exp"] <= now:
            raise Refused("the JWT has expired")
        if max(claims["iat"], claims.get("nbf", 0)) > now:
            raise Refused("the 'iat' must not be in the future")
        if not self._first_use(claims[self._unique]):
            raise Refused(f"the '{self._unique}' has been used before")
        self.claims = claims
        return claims


class Security:
    def __init__(self, lms: Issuer) -> None:
        self.tokens_issued = 0
        self._lms = lms
        self._tokens: dict[str, tuple[set[str], float]] = {}
        self._used: set[str] = set()

    def _first_use(self, value: str) -> bool:
        with self._lms.state.lock:
            fresh = value not in self._used
            self._used.add(value)
        return fresh

    def grant(self, form: dict[str, str]) -> dict[str, Any]:
        """The reply to a token request."""
        verifier = _Verifier(self._lms, self._lms.registration.token_url, "jti", self._first_use)
        if form.get("client_assertion_type") != ASSERTION_TYPE:
            raise Refused("unsupported_grant_type")
        try:
            grant: dict[str, Any] = dict(verifier.get_access_token(form))
        except _LIBRARY_ERRORS as error:
            raise Refused(repr(error)) from None
        if verifier.claims.get("sub") != self._lms.registration.client_id:
            raise Refused("invalid_client")
        if not grant["scope"]:
            raise Refused("invalid_scope")
        # The library's tokens of one second are all alike, so an expired one would come back to life.
        token = self.issue(set(grant["scope"].split()), grant["expires_in"])
        return grant | {"access_token": token, "token_type": "Bearer"}

    def issue(self, scopes: set[str], lifetime: float) -> str:
        token = secrets.token_hex(16)
        with self._lms.state.lock:
            self._tokens[token] = scopes, self._lms.now().timestamp() + lifetime
            self.tokens_issued += 1
        return token

    def expire_tokens(self) -> None:
        with self._lms.state.lock:
            self._tokens.clear()

    def allows(self, *scopes: str) -> bool:
        """Whether the current request has a live token with any of these scopes."""
        token = request.authorization.token if request.authorization else None
        granted, expires = self._tokens.get(token or "", (set(), 0.0))
        return expires > self._lms.now().timestamp() and not granted.isdisjoint(scopes)

    def content_items(self, form: dict[str, str]) -> list[dict[str, Any]]:
        """The items of a deep-linking response."""
        verifier = _Verifier(self._lms, self._lms.registration.issuer, "nonce", self._first_use)
        try:
            items: list[dict[str, Any]] = verifier.validate_deeplinking_resp(form)
        except _LIBRARY_ERRORS as error:
            raise Refused(repr(error)) from None
        if verifier.claims.get(LTI + "deployment_id") != self._lms.registration.deployment_id:
            raise Refused("the deployment id is unknown")
        if verifier.claims.get(LTI + "version") != "1.3.0":
            raise Refused("the LTI version is not 1.3.0")
        return items
