"""Many calls in one request, after `call_external_functions` in `admin/tool/mobile/classes/external.php`."""

import json
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import Any

from lti_tool.sandbox.moodle.calls import Call, ServiceError

BUNDLE = "tool_mobile_call_external_functions"


def calls_in(bundle: Call) -> list[tuple[str, Call]]:
    """Each function's name, with its arguments as if they had come in a form."""
    entries = takewhile(lambda entry: f"{entry}[function]" in bundle, (f"requests[{index}]" for index in count()))
    return [
        (bundle[f"{entry}[function]"], Call(_flattened("", json.loads(bundle[f"{entry}[arguments]"]))))
        for entry in entries
    ]


def users_in(calls: list[tuple[str, Call]]) -> list[str]:
    return [call.get("userid") or call.get("grade[userid]", "") for _, call in calls]


def answer(calls: list[tuple[str, Call]], perform: Callable[[str, Call], Any]) -> dict[str, Any]:
    """The calls after the first that fails are not made."""
    responses: list[dict[str, Any]] = []
    for function, call in calls:
        try:
            data = perform(function, call)
        except ServiceError as error:
            responses.append({"error": True, "exception": json.dumps({"errorcode": str(error)})})
            break
        responses.append({"error": False, "data": None if data is None else json.dumps(data)})
    return {"responses": responses}


def _flattened(prefix: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        yield prefix, str(value)
        return
    for key, inner in value.items():
        yield from _flattened(f"{prefix}[{key}]" if prefix else key, inner)
