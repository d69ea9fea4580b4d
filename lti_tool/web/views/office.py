"""Office hours: find a student, and see and change all of her answers."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.courses import Person
from lti_tool.grading.marking import clashes, students
from lti_tool.grading.release import cards, previews, released, releases
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.office_form import is_changed, posted_changes
from lti_tool.web.paging import Page

pages = Blueprint("office", __name__)


def _student(answer_id: int) -> Person:
    return students.author_of(context.db(), context.activity(), context.viewer(), answer_id) or abort(404)


def _preview(student: Person) -> previews.Preview:
    return previews.preview(context.db(), context.activity(), context.viewer(), only={student.id})


@pages.get("/students")
@open_to(STAFF)
def find() -> ResponseReturnValue:
    words = request.args.get("q", "")
    found = students.search(context.db(), context.activity(), context.viewer(), words)
    if words.strip() and len(found) == 1:
        return context.go(".show", answer_id=found[0].answer_id)
    page = Page.asked(len(found))
    return render_template(
        "office_list.html", activity=context.activity(), found=found[page.start : page.stop], page=page
    )


@pages.get("/students/<id:answer_id>")
@open_to(STAFF)
def show(answer_id: int, clash: clashes.Clash | None = None) -> str:
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    student = _student(answer_id)
    return render_template(
        "office.html",
        activity=activity,
        answer_id=answer_id,
        student=student,
        cards=cards.of(db, activity, staff, student),
        preview=_preview(student),
        delivery=released.latest_of(db, activity, student.id),
        clash=clash,
        is_changed=is_changed,
    )


@pages.post("/students/<id:answer_id>")
@open_to(STAFF)
def save(answer_id: int) -> ResponseReturnValue:
    """Release is a button of the same form, so that it loses nothing typed. Changes are saved, and shown first."""
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    student = _student(answer_id)
    changes = posted_changes()
    try:
        if changes:
            students.change(db, activity, staff, student, changes, request.form.get("confirmed"))
        elif "release" in request.form:
            releases.release_shown(db, activity, staff, _preview(student), request.form["release"])
    except clashes.Unconfirmed as unconfirmed:
        db.rollback()
        return show(answer_id, unconfirmed.clash), 409
    except UserError as error:
        refuse(error)
        return show(answer_id), 400
    context.commit()
    return context.go(".show", answer_id=answer_id, saved=1 if changes else None)
