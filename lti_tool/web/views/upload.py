"""Uploading a table of answers, and its preview."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_tool.db.answers import Upload
from lti_tool.grading import tasks, uploads
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.paging import Page

pages = Blueprint("upload", __name__)


def _own(upload_id: int) -> Upload:
    return context.db().scalar(select(Upload).filter_by(id=upload_id, activity_id=context.activity().id)) or abort(404)


@pages.get("/upload")
@open_to(STAFF)
def show() -> str:
    return render_template("upload.html", activity=context.activity())


@pages.post("/upload")
@open_to(STAFF)
def receive() -> ResponseReturnValue:
    file = request.files["file"]
    try:
        upload = uploads.receive(context.db(), context.activity(), file.read(), file.filename or "")
    except UserError as error:
        refuse(error)
        return show(), 400
    context.commit()
    return context.go(".preview", upload_id=upload.id)


@pages.get("/upload/<id:upload_id>")
@open_to(STAFF)
def preview(upload_id: int) -> str:
    db, activity, upload = context.db(), context.activity(), _own(upload_id)
    task = tasks.find(db, tasks.Kind.ROSTER, activity.course_id)
    matching = None if task and task.busy else uploads.match(db, activity, upload)
    page = Page.asked(len(matching.unmatched) if matching else 0)
    return render_template(
        "upload_preview.html", activity=activity, upload=upload, task=task, matching=matching, page=page
    )


@pages.post("/upload/<id:upload_id>/roster")
@open_to(STAFF)
def refresh_roster(upload_id: int) -> ResponseReturnValue:
    tasks.request(context.db(), tasks.Kind.ROSTER, context.visit().course_id)
    context.commit()
    return context.go(".preview", upload_id=_own(upload_id).id)


@pages.post("/upload/<id:upload_id>")
@open_to(STAFF)
def confirm(upload_id: int) -> ResponseReturnValue:
    chosen = request.form.getlist("question")
    choices = {position: int(value) for position, value in enumerate(chosen) if value.isdecimal()}
    try:
        uploads.confirm(context.db(), context.activity(), _own(upload_id), context.visit().person, choices)
    except UserError as error:
        refuse(error)
        return preview(upload_id), 400
    context.commit()
    return context.go("grading.show", question_id=next(iter(choices.values())))
