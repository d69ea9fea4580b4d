"""OIDC login and launch validation, on PyLTI1p3.

The library ties a login to a cookie, never spends a nonce, allows no clock leeway and does not require `exp`. Here
the caller supplies the state and the nonce, and is the one to spend the nonce; the subclasses mend the rest.
"""

from typing import Any, Self

import jwt
from pylti1p3.exception import LtiException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration as LibraryRegistration

from lti_tool.lms.claims import LTI, Launch, read_launch
from lti_tool.lms.connection import Connection
from lti_tool.lms.errors import LaunchRefused
from lti_tool.lms.registration import Registration
from lti_tool.messages import N_

#: Seconds by which the LMS's clock may differ from ours.
LEEWAY = 60
MESSAGE_TYPES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")
#: PyLTI1p3 puts this before the state that it is given.
STATE_PREFIX = "state-"

_WRONG_SIGNATURE = N_("The launch is not signed with this LMS's key.")
_WRONG_AUDIENCE = N_("The launch was meant for another tool: its audience is not this tool's client id.")
_CAUSES: dict[type[jwt.PyJWTError], str] = {
    jwt.ExpiredSignatureError: N_("The launch has expired. If this keeps happening, a server's clock is wrong."),
    jwt.ImmatureSignatureError: N_("The launch is dated in the future: the LMS's clock or the tool's is wrong."),
    jwt.InvalidAudienceError: _WRONG_AUDIENCE,
    jwt.InvalidIssuerError: N_("The launch comes from another LMS than the one that started it."),
    jwt.InvalidSignatureError: _WRONG_SIGNATURE,
    jwt.InvalidAlgorithmError: _WRONG_SIGNATURE,
}
_MALFORMED = N_("The LMS sent an incomplete launch: %(detail)s")


class _NoStorage:
    """Takes the place of the library's cookie and session stores."""

    def set_cookie(self, *_: object) -> None: ...

    def save_nonce(self, *_: object) -> None: ...


_NO_STORAGE: Any = _NoStorage()


class _Login(OIDCLogin[Any, Any, Any, Any, str]):
    def __init__(self, registration: Registration, params: dict[str, str], state: str, nonce: str) -> None:
        super().__init__(None, None, _NO_STORAGE, _NO_STORAGE)
        self._platform = registration
        self._params = params
        self._state = state
        self._nonce = nonce

    def _get_request_param(self, key: str) -> str:
        return self._params.get(key, "")

    def _get_uuid(self) -> str:
        return self._state

    def _generate_nonce(self) -> str:
        return self._nonce

    def validate_oidc_login(self) -> LibraryRegistration:
        if not self._get_request_param("login_hint"):
            raise LaunchRefused(_MALFORMED, detail="login_hint")
        return LibraryRegistration().set_client_id(self._platform.client_id).set_auth_login_url(self._platform.auth_url)

    def get_redirect(self, url: str) -> Any:
        return url


class _Launch(MessageLaunch[Any, Any, Any, Any]):
    def __init__(self, connection: Connection, id_token: str, nonce: str) -> None:
        super().__init__(None, None, _NO_STORAGE, _NO_STORAGE)
        self._connection = connection
        self._id_token = id_token
        self._nonce = nonce
        self.set_auto_validation(False)

    def _get_request_param(self, key: str) -> str:
        return self._id_token

    def validate_jwt_signature(self) -> Self:
        header = jwt.get_unverified_header(self._id_token)
        platform = self._connection.registration
        if str(header.get("alg", "none")).lower() == "none":
            raise LaunchRefused(N_("The launch is not signed."))
        key = self._connection.public_keys.get(header.get("kid", ""))
        if key is None:
            raise LaunchRefused(_WRONG_SIGNATURE)
        claims = jwt.decode(
            self._id_token,
            key,
            algorithms=["RS256", "RS384", "RS512"],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=LEEWAY,
            options={"require": ["exp", "iat", "sub", "nonce"]},
        )
        several = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if (several or "azp" in claims) and claims.get("azp") != platform.client_id:
            raise LaunchRefused(_WRONG_AUDIENCE)
        return self

    def validate_nonce(self) -> Self:
        if self._get_jwt_body().get("nonce") != self._nonce:
            raise LaunchRefused(N_("The launch does not belong to the login that started it."))
        return self

    def validate_deployment(self) -> Self:
        deployment = str(self._get_deployment_id())
        known = self._connection.registration.deployment_ids
        if known and deployment not in known:
            raise LaunchRefused(N_("Deployment %(id)s of this LMS is not registered."), id=deployment)
        return self


def authorization_url(
    registration: Registration, params: dict[str, str], launch_url: str, state: str, nonce: str
) -> str:
    """Where to send the browser in answer to a login request."""
    return str(_Login(registration, params, state, nonce).get_redirect_object(launch_url))


def verify_launch(connection: Connection, id_token: str, nonce: str) -> Launch:
    message = _Launch(connection, id_token, nonce)
    try:
        message.validate_jwt_format().validate_jwt_signature().validate_nonce().validate_deployment().validate_message()
    except jwt.PyJWTError as error:
        raise LaunchRefused(_CAUSES.get(type(error), _MALFORMED), detail=str(error)) from None
    except LtiException as error:
        raise LaunchRefused(_MALFORMED, detail=str(error)) from None
    claims: dict[str, Any] = dict(message.get_launch_data())
    if claims[LTI + "message_type"] not in MESSAGE_TYPES:
        raise LaunchRefused(
            N_("groupgrade does not take launches of type %(type)s."), type=claims[LTI + "message_type"]
        )
    return read_launch(claims)
