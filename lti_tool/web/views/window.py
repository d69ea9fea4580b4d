"""Leaving the LMS's frame for a full window."""

from urllib.parse import urlsplit

from flask import Blueprint, current_app, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.web import context
from lti_tool.web.access import STAFF, hand_over, open_to

pages = Blueprint("window", __name__)


@pages.post("/window")
@open_to(STAFF)
def open_full() -> ResponseReturnValue:
    """A new tab has neither the frame's cookie nor its storage, so the token comes in the form and is given anew."""
    url = _own_page(request.form.get("page", ""))
    return hand_over(context.visit().id, None, url, url)


def _own_page(url: str) -> str:
    """The address if it opens a page of this visit, or else the first page. One that only takes a form opens none."""
    home = url_for("home.show")
    routes = current_app.url_map.bind("")
    if url.startswith(home) and routes.test(urlsplit(url).path, "GET"):
        return url
    return home
