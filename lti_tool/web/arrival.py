"""When a request arrived, however long it then waited for a thread or the database."""

from datetime import datetime

from flask import request

from lti_tool.db.base import now

#: The server notes the time of the last byte under this key. No header can set it: those all start with HTTP_.
ARRIVED = "groupgrade.arrived"


def arrived_at() -> datetime:
    """When the whole request, body included, had come in. Under a server that does not say, when it was first asked."""
    if ARRIVED not in request.environ:
        request.get_data(parse_form_data=True)
        request.environ[ARRIVED] = now()
    arrived: datetime = request.environ[ARRIVED]
    return arrived
