"""Undoing an upload, and removing uploaded answers and questions. Each first shows what would go."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.takings import Taking, TakingState
from lti_tool.grading.people import student_names
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import upload_lookup, upload_undo, upload_writing
from lti_tool.grading.uploading.upload_moves import Stored
from lti_tool.grading.uploading.upload_plans import Plan, Planner
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.paging import Page
from lti_tool.web.views.upload import open_activity

pages = Blueprint("upload_changes", __name__)


def _taking(taking_id: int) -> Taking:
    return upload_lookup.taking(context.db(), open_activity(), taking_id) or abort(404)


def _names() -> dict[int, str]:
    return student_names.names(context.db(), open_activity(), context.viewer())


def _removal(question_id: int) -> Plan:
    planner = Planner(context.db(), open_activity(), context.viewer())
    people = None if "whole" in request.values else set(request.values.getlist("person", type=int))
    return planner.for_removal(context.question(question_id), people)


@pages.get("/upload/undo/<id:taking_id>")
@open_to(STAFF)
def show_undo(taking_id: int) -> str:
    activity = open_activity()
    taking = _taking(taking_id)
    undoings = upload_undo.preview(context.db(), activity, context.viewer(), taking)
    seal = upload_undo.seal(undoings)
    return render_template(
        "upload_undo.html", activity=activity, taking=taking, undoings=undoings, seal=seal, names=_names()
    )


@pages.post("/upload/undo/<id:taking_id>")
@open_to(STAFF)
def undo(taking_id: int) -> ResponseReturnValue:
    taking = _taking(taking_id)
    try:
        upload_undo.undo(context.db(), open_activity(), context.viewer(), taking, request.form.get("seal", ""))
    except UserError as error:
        refuse(error)
        # After a double press, the first is doing it or has done it.
        if taking.state != TakingState.UNDONE and not takings.is_alive(taking):
            return show_undo(taking_id), 400
    context.commit()
    return context.go("upload.show")


@pages.post("/upload/keep/<id:taking_id>")
@open_to(STAFF)
def keep(taking_id: int) -> ResponseReturnValue:
    takings.keep_as_it_is(context.db(), open_activity(), _taking(taking_id))
    context.commit()
    return context.go("upload.show")


@pages.get("/upload/answers/<id:question_id>")
@open_to(STAFF)
def show_answers(question_id: int) -> str:
    activity = open_activity()
    question = context.question(question_id)
    names = _names()
    uploaded = Stored(context.db(), activity, question).uploaded.values()
    in_order = sorted(uploaded, key=lambda answer: names[answer.person_id].casefold())
    page = Page.asked(len(in_order))
    shown = in_order[page.start : page.stop]
    return render_template(
        "upload_answers.html", activity=activity, question=question, answers=shown, names=names, page=page
    )


@pages.get("/upload/remove/<id:question_id>")
@open_to(STAFF)
def show_removal(question_id: int) -> str:
    return render_template("upload_remove.html", activity=open_activity(), plan=_removal(question_id), names=_names())


@pages.post("/upload/remove/<id:question_id>")
@open_to(STAFF)
def remove(question_id: int) -> ResponseReturnValue:
    activity = open_activity()
    if question_id in {question.id for question in activity.removed_questions}:
        return context.go("upload.show")
    plan = _removal(question_id)
    try:
        upload_writing.remove(context.db(), activity, context.viewer(), plan, request.form.get("seal", ""))
    except UserError as error:
        refuse(error)
        return show_removal(question_id), 400
    context.commit()
    return context.go("upload.show")
