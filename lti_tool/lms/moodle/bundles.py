"""Calling one of Moodle's functions for many students in one request, as its mobile app does."""

import json
from collections.abc import Mapping
from typing import Any

from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import for_each
from lti_tool.lms.moodle.service import Record, Service, error_of

BUNDLE = "tool_mobile_call_external_functions"


def call_for_each(service: Service, function: str, calls: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """`calls` has each call's arguments, by user id or any other name. Returns its reply, or its `LmsError`."""
    if len(calls) < 2 or not service.offers(BUNDLE):
        return for_each(calls, lambda user_id: service.call(function, **calls[user_id]))
    results: dict[str, Any] = {}
    # Moodle stops at the first call that fails.
    while left := [user_id for user_id in calls if user_id not in results]:
        requests = [_request(*service.routed(function, calls[user_id])) for user_id in left]
        first, *others = service.call(BUNDLE, requests=requests)["responses"]
        for user_id, response in zip(left, (first, *others), strict=False):
            results[user_id] = _result(function, response)
    return results


def _request(function: str, arguments: dict[str, Any]) -> dict[str, str]:
    return {"function": function, "arguments": json.dumps(arguments), "settinglang": "en"}


def _result(function: str, response: dict[str, Any]) -> Any | LmsError:
    if response["error"]:
        return error_of(function, json.loads(response["exception"]).get("errorcode", ""))
    return json.loads(response.get("data") or "null", object_hook=Record)
