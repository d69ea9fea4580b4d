"""Uploading a file of answers, and its preview."""

from itertools import zip_longest

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Upload
from lti_tool.db.takings import Taking
from lti_tool.files import read_answers
from lti_tool.files.sheet import Sheet
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import QuestionDraft
from lti_tool.grading.intake import answers
from lti_tool.grading.people import student_names
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import upload_lookup, upload_plans, upload_writing, uploads
from lti_tool.grading.uploading.upload_plans import Choice, Planner
from lti_tool.jobs import tasks
from lti_tool.messages import N_, UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.adding import add_to_course
from lti_tool.web.errors import refuse
from lti_tool.web.paging import Page

pages = Blueprint("upload", __name__)

#: One more than an id has, so that a longer number is not cut down to some question's.
_MOST_DIGITS = 10


def open_activity() -> Activity:
    activity = context.activity()
    uploads.check_open(activity, context.viewer())
    return activity


def _own(upload_id: int) -> Upload | None:
    return upload_lookup.upload(context.db(), open_activity(), upload_id)


def _taken(upload_id: int) -> Taking | None:
    return upload_lookup.already_taken(context.db(), open_activity(), upload_id)


def _posted_sheet() -> tuple[Sheet, str]:
    """What the chosen files hold, and the name of the first."""
    chosen = [(file.read(), file.filename) for file in request.files.getlist("file") if file.filename]
    if not 1 <= len(chosen) <= 2:
        raise UserError(N_("Choose one file, or a submissions archive and its worksheet."))
    data, name = chosen[0]
    companion = chosen[1] if len(chosen) == 2 else None
    first = request.form.get("attempts") == "first"
    return read_answers(data, name, companion=companion, attempts="first" if first else "last"), name


def _choices() -> dict[int, Choice]:
    form = request.form
    choices = {}
    listed = (form.getlist(name) for name in ("question", "prompt", "points"))
    for place, (chosen, prompt, points) in enumerate(zip_longest(*listed, fillvalue="")):
        if chosen == "new":
            choices[place] = Choice(QuestionDraft(prompt=prompt, points=points))
        elif chosen.isdecimal():
            remove = form.get(f"remove-{place}", upload_plans.WITHDRAWN)
            choices[place] = Choice(int(chosen[:_MOST_DIGITS]), remove, insists=f"insist-{place}" in form)
    return choices


@pages.get("/upload")
@open_to(STAFF)
def show() -> str:
    if context.visit().deep_link:
        return render_template("upload_start.html")
    activity = open_activity()
    history = takings.standing(context.db(), activity)
    latest = history[0] if history else None
    return render_template(
        "upload.html",
        activity=activity,
        history=history,
        busy=latest and takings.is_alive(latest),
        resumable=latest and _own(latest.upload_id or 0),
        from_a_file=answers.came_from_a_file(context.db(), activity),
    )


@pages.post("/upload/start")
@open_to(STAFF)
def start() -> str:
    """Add an activity without questions. The file comes after its first launch, which brings the roster."""
    return add_to_course(lambda: activities.create_empty(context.db(), context.visit().course, request.form["title"]))


@pages.post("/upload")
@open_to(STAFF)
def receive() -> ResponseReturnValue:
    activity = open_activity()
    try:
        sheet, name = _posted_sheet()
        upload = uploads.receive(context.db(), activity, sheet, name, request.form.get("age", 0, type=int))
    except UserError as error:
        refuse(error)
        return show(), 400
    context.commit()
    return context.go(".preview", upload_id=upload.id)


@pages.get("/upload/<id:upload_id>")
@open_to(STAFF)
def preview(upload_id: int) -> ResponseReturnValue:
    activity = open_activity()
    if taking := _taken(upload_id):
        return render_template("upload_taken.html", activity=activity, taking=taking)
    upload = _own(upload_id)
    if upload is None:
        return _gone()
    return _preview(activity, upload)


def _gone() -> ResponseReturnValue:
    """The browser's Back button still leads to the preview of a file that was undone, or has expired."""
    refuse(UserError(N_("That file is no longer waiting. It was undone, or dropped after a day. Choose it again.")))
    return show(), 404


def _preview(activity: Activity, upload: Upload) -> str:
    db = context.db()
    task = tasks.find(db, tasks.Kind.ROSTER, activity.course_id)
    matching = None if task and task.busy else uploads.match(db, activity, upload)
    choices = _choices() if request.method == "POST" else None
    plans = Planner(db, activity, context.viewer()).for_file(matching, choices) if matching else {}
    return render_template(
        "upload_preview.html",
        activity=activity,
        upload=upload,
        task=task,
        matching=matching,
        plans=plans,
        draft_for=upload_plans.draft_for,
        names=student_names.names(db, activity, context.viewer()),
        begun=takings.of_upload(db, activity, upload.id),
        page=Page.asked(len(matching.left_out) if matching else 0),
    )


@pages.post("/upload/<id:upload_id>/roster")
@open_to(STAFF)
def refresh_roster(upload_id: int) -> ResponseReturnValue:
    tasks.request(context.db(), tasks.Kind.ROSTER, context.visit().course_id)
    context.commit()
    upload = _own(upload_id) or abort(404)
    return context.go(".preview", upload_id=upload.id)


@pages.post("/upload/<id:upload_id>")
@open_to(STAFF)
def confirm(upload_id: int) -> ResponseReturnValue:
    if _taken(upload_id):
        return context.go(".preview", upload_id=upload_id)
    upload = _own(upload_id)
    if upload is None:
        return _gone()
    seals = request.form.getlist("seal")
    try:
        question = upload_writing.take(context.db(), open_activity(), context.viewer(), upload, _choices(), seals)
    except UserError as error:
        refuse(error)
        if _taken(upload_id):
            return context.go(".preview", upload_id=upload_id)
        page = _preview(open_activity(), upload) if _own(upload_id) else show()
        return page, 400
    context.commit()
    return context.go("grading.show", question_id=question.id)
