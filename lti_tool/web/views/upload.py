"""Uploading a file of answers, and its preview."""

from itertools import zip_longest

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Upload
from lti_tool.files import read_answers
from lti_tool.grading import forms, tasks, uploads
from lti_tool.grading.activities import QuestionDraft
from lti_tool.lms.deep_link import link_reply
from lti_tool.messages import N_, UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.paging import Page

pages = Blueprint("upload", __name__)


#: The points are not known until the file is read. The LMS scales each grade to its column.
_COLUMN_MAXIMUM = 100


def _activity() -> Activity:
    uploads.check_open(activity := context.activity(), context.viewer())
    return activity


def _own(upload_id: int) -> Upload:
    return context.db().scalar(select(Upload).filter_by(id=upload_id, activity_id=_activity().id)) or abort(404)


def _choices() -> dict[int, int | QuestionDraft]:
    choices: dict[int, int | QuestionDraft] = {}
    columns = (request.form.getlist(name) for name in ("question", "prompt", "points"))
    for place, (chosen, prompt, points) in enumerate(zip_longest(*columns, fillvalue="")):
        if chosen == "new":
            choices[place] = QuestionDraft(prompt=prompt, points=points)
        elif chosen.isdecimal():
            choices[place] = int(chosen[:10])
    return choices


@pages.get("/upload")
@open_to(STAFF)
def show() -> str:
    if context.visit().deep_link:
        return render_template("upload_start.html")
    return render_template("upload.html", activity=_activity())


@pages.post("/upload/start")
@open_to(STAFF)
def start() -> str:
    """Add an activity without questions. The file comes after its first launch, which brings the roster."""
    db, visit, tool = context.db(), context.visit(), context.tool()
    deep_link = visit.deep_link or abort(404)
    title = forms.text(request.form["title"], 255, missing=N_("Give the activity a title."))
    db.add(activity := Activity(course=visit.course, title=title))
    db.flush()
    connection = tool.connection(visit.course.platform)
    url, reply = link_reply(connection, deep_link, tool.settings.launch_url, activity.uuid, title, _COLUMN_MAXIMUM)
    context.commit()
    return render_template("deep_link.html", url=url, reply=reply)


@pages.post("/upload")
@open_to(STAFF)
def receive() -> ResponseReturnValue:
    activity, chosen = _activity(), [file for file in request.files.getlist("file") if file.filename]
    try:
        if not 1 <= len(chosen) <= 2:
            raise UserError(N_("Choose one file, or a submissions archive and its worksheet."))
        (data, name), *others = [(file.read(), file.filename or "") for file in chosen]
        first = request.form.get("attempts") == "first"
        sheet = read_answers(data, name, companion=next(iter(others), None), attempts="first" if first else "last")
        upload = uploads.receive(context.db(), activity, sheet, name, request.form.get("age", 0, type=int))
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
    page = Page.asked(len(matching.left_out) if matching else 0)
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
    upload = _own(upload_id)
    try:
        question = uploads.confirm(context.db(), context.activity(), upload, context.viewer(), _choices())
    except UserError as error:
        refuse(error)
        return preview(upload_id), 400
    context.commit()
    return context.go("grading.show", question_id=question.id)
