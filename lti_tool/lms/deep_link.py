"""The signed reply that makes the LMS create an activity and its gradebook column."""

from typing import Any

import jwt
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration as LibraryRegistration

from lti_tool.lms.claims import ACTIVITY, PICKER, VARIABLES
from lti_tool.lms.connection import Connection
from lti_tool.lms.launch import LEEWAY


def link_reply(
    connection: Connection, request: dict[str, Any], launch_url: str, uuid: str, title: str, points: float
) -> tuple[str, str]:
    """The address to post the reply to, and the reply. `request` is `Launch.deep_link`."""
    column = LineItem().set_score_maximum(points).set_label(title).set_resource_id(uuid)
    link = DeepLinkResource().set_title(title).set_url(launch_url).set_lineitem(column)
    link.set_custom_params({ACTIVITY: uuid, **VARIABLES})
    return _signed(connection, request, link)


def picker_reply(connection: Connection, request: dict[str, Any], launch_url: str) -> tuple[str, str]:
    """Likewise, for a link that opens the picker. It has no column."""
    link = DeepLinkResource().set_title("groupgrade").set_url(launch_url).set_custom_params({PICKER: "1", **VARIABLES})
    return _signed(connection, request, link)


def _signed(connection: Connection, request: dict[str, Any], link: DeepLinkResource) -> tuple[str, str]:
    platform = connection.registration
    key = connection.signing_key()
    return_url = request["settings"].get("deep_link_return_url", "")
    platform.check_own(return_url)
    registration = LibraryRegistration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    message = DeepLink(registration, request["deployment_id"], request["settings"]).get_message_jwt([link])
    # The library sends a null `data` claim where the LMS gave none, and allows for no difference in clocks.
    claims: dict[str, Any] = {name: value for name, value in message.items() if value is not None}
    claims["iat"] -= LEEWAY
    return return_url, jwt.encode(claims, key.private_pem, "RS256", {"kid": key.kid})
