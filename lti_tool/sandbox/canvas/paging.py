"""Canvas's paging: case-sensitive bookmarks, and several links in one header (lib/api.rb)."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import TypeVar
from urllib.parse import urlencode

from flask import request

from lti_tool.sandbox.canvas.errors import refuse

Row = TypeVar("Row")


def page(rows: list[Row], url: str, size: int = 10, largest: int = 100) -> tuple[list[Row], str]:
    """The rows that the request asks for, and the Link header."""
    asked = request.args.get("limit", request.args.get("per_page", size, int), int)
    size = min(max(asked, 1), largest)
    start = _offset(request.args["page"]) if "page" in request.args else 0
    offsets = {"current": start}
    if start + size < len(rows):
        offsets["next"] = start + size
    offsets |= {"first": 0, "last": max(len(rows) - 1, 0) // size * size}
    query = {**request.args.to_dict(flat=False), "per_page": size}
    queries = {rel: urlencode(query | {"page": _bookmark(at)}, doseq=True) for rel, at in offsets.items()}
    links = (f'<{url}?{one}>; rel="{rel}"' for rel, one in queries.items())
    return rows[start : start + size], ",".join(links)


def _bookmark(offset: int) -> str:
    return "bookmark:" + urlsafe_b64encode(f"Row {offset:08}".encode()).decode()


def _offset(bookmark: str) -> int:
    try:
        return int(urlsafe_b64decode(bookmark.removeprefix("bookmark:")).removeprefix(b"Row "))
    except ValueError:
        refuse(400, "Invalid page")
