"""Canvas's error replies. `errors` is an object in some and a list in others.

The object is that of app/controllers/lti/ims/concerns/lti_services.rb, and the list that of application_controller.rb.
"""

from http import HTTPStatus
from typing import NoReturn

from flask import abort

from lti_tool.sandbox.lineitems import json_reply

_TYPES = {400: "bad_request", 401: "unauthorized", 422: "unprocessable_entity"}


def refuse(status: int, message: str) -> NoReturn:
    errors = {"type": _TYPES[status], "message": message}
    # Hosted Canvas has been seen to send no proper reason phrase with 422.
    reason = "Unknown" if status == 422 else HTTPStatus(status).phrase
    abort(json_reply({"errors": errors}, "application/json", f"{status} {reason}"))


def refuse_with_list(status: int, message: str) -> NoReturn:
    abort(json_reply({"errors": [{"message": message}]}, "application/json", status))


def not_found() -> NoReturn:
    refuse_with_list(404, "The specified resource does not exist.")
