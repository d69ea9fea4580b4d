"""The pictures and files of one answer."""

import re
from io import BytesIO

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from lti_tool.db.answers import Answer
from lti_tool.grading.intake import attachments
from lti_tool.grading.people import person_lookup
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to

pages = Blueprint("attachments", __name__)

#: The arguments of the grading page that bring her back to where she was.
_PLACE = ("mode", "q", "group", "at")
_UNSAFE_IN_A_NAME = re.compile(r"[^\w .()-]")


def _answer(answer_id: int) -> Answer:
    return attachments.answer_for(context.db(), context.activity(), context.viewer(), answer_id) or abort(404)


@pages.get("/attachments/<id:answer_id>")
@open_to(STAFF)
def show(answer_id: int) -> str:
    db = context.db()
    answer = _answer(answer_id)
    return render_template(
        "attachments.html",
        activity=context.activity(),
        answer=answer,
        author=person_lookup.one(db, answer.person_id),
        files=attachments.files_of(db, answer),
        place={name: request.args[name] for name in _PLACE if name in request.args},
    )


@pages.post("/attachments/<id:answer_id>")
@open_to(STAFF)
def download(answer_id: int) -> ResponseReturnValue:
    """A posted form, since a frame may have no cookie to send with a link."""
    files = {file.id: file for file in attachments.files_of(context.db(), _answer(answer_id))}
    file = files.get(request.form.get("file", 0, type=int)) or abort(404)
    name = _UNSAFE_IN_A_NAME.sub("_", file.name)
    # Whatever a student's file holds, the browser saves it and does not show it as one of the tool's pages.
    return send_file(BytesIO(file.content), "application/octet-stream", as_attachment=True, download_name=name)
