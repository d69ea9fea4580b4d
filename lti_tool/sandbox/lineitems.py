"""The parts of AGS's line items on which both LMSes agree."""

import json
from typing import Any

from flask import Response, request

from lti_tool.sandbox.classroom import Course
from lti_tool.sandbox.gradebook import Column, number


def json_reply(body: Any, media_type: str, status: int | str = 200, link: str | None = None) -> Response:
    headers = {"Link": link} if link else {}
    return Response(json.dumps(body), status, headers, content_type=f"{media_type}; charset=utf-8")


def posted() -> dict[str, Any]:
    """The request's JSON object; empty if it has none."""
    body = request.get_json(force=True, silent=True)
    return body if isinstance(body, dict) else {}


def describe(course: Course, column: Column) -> dict[str, Any]:
    item = {
        "id": course.lms.flavour.lineitem_url(course, column),
        "label": column.label,
        "scoreMaximum": column.maximum,
        "resourceId": column.resource_id,
        "tag": column.tag,
        "resourceLinkId": column.link_id,
    }
    return {name: value for name, value in item.items() if value is not None}


def matching(course: Course) -> list[Column]:
    """The columns that pass the request's filters."""
    filters = {"resource_id": "resource_id", "tag": "tag", "resource_link_id": "link_id"}
    wanted = {attribute: request.args[name] for name, attribute in filters.items() if name in request.args}
    return [
        column
        for column in course.columns.values()
        if all(getattr(column, attribute) == value for attribute, value in wanted.items())
    ]


def create(course: Course, item: dict[str, Any]) -> Column | None:
    """A new column, even beside an identical one; None without a label or a maximum."""
    maximum = number(item.get("scoreMaximum"))
    if maximum is None or not item.get("label"):
        return None
    resource_id, tag, link_id = (
        None if item.get(name) is None else str(item[name]) for name in ("resourceId", "tag", "resourceLinkId")
    )
    with course.lms.state.changing():
        column = Column(course.lms.new_id(), str(item["label"]), maximum, resource_id, tag, link_id, added_by_tool=True)
        course.columns[column.id] = column
    return column
