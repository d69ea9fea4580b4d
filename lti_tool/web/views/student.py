"""A student's own answers and result."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.grading.intake import hand_ins
from lti_tool.grading.intake.drafts import Typed
from lti_tool.grading.launch import visits
from lti_tool.grading.release import pulled_results, results, second_looks
from lti_tool.messages import UserError
from lti_tool.web import answer_form, context
from lti_tool.web.access import STUDENT, hand_over, open_to
from lti_tool.web.arrival import arrived_at
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id

pages = Blueprint("student", __name__)


def page(typed: Mapping[int, Typed] | None = None) -> str:
    """`typed` is what a refused form held, which is shown back even if it could not be stored."""
    db = context.db()
    visit = context.visit()
    activity = context.activity()
    work = hand_ins.work_of(db, visit, activity)
    drafts = dict(work.drafts)
    for question_id, refused in (typed or {}).items():
        stored = drafts.get(question_id) or work.answers.get(question_id) or Typed()
        if refused.at >= stored.at and refused.text != stored.text:
            drafts[question_id] = refused
    return render_template(
        "student.html",
        activity=activity,
        work=work,
        drafts=drafts,
        boxes=defaultdict(Typed, work.answers | drafts),
        form=answer_form,
        now=round(time.time() * 1000),
        result=results.result_of(db, activity, visit.person_id) if work.graded else None,
        most_reason=second_looks.MOST_CHARS,
    )


@pages.get("/results")
@open_to(STUDENT)
def list_results() -> str:
    db = context.db()
    student = context.visit().person
    shown = pulled_results.shown(db, student)
    return render_template("student_results.html", activities=shown, looking=pulled_results.is_looking(db, student))


def land_on_results() -> ResponseReturnValue:
    """For a launch that names no activity. The list itself asks the LMS nothing, since it waits by reloading."""
    pulled_results.look_again(context.db(), context.visit().person)
    context.commit()
    return context.go("student.list_results")


@pages.post("/results")
@open_to(STUDENT)
def open_result() -> ResponseReturnValue:
    """Each gets a visit of its own, as a teacher's choice does."""
    db = context.db()
    visit = context.visit()
    activity_id = posted_id("activity")
    if activity_id not in [activity.id for activity in pulled_results.shown(db, visit.person)]:
        abort(404)
    branch = visits.branch(db, visit, activity_id)
    context.commit()
    url = url_for("home.show", visit_id=branch.id)
    return hand_over(branch.id, visit.storage_target, url, url)


@pages.post("/answers")
@open_to(STUDENT)
def hand_in() -> ResponseReturnValue:
    db = context.db()
    visit = context.visit()
    activity = context.activity()
    typed = answer_form.posted_texts(activity)
    try:
        hand_ins.hand_in(db, visit, activity, typed, arrived_at())
    except UserError as error:
        refuse(error)
        # What cannot even be a draft is still shown back.
        with suppress(UserError):
            hand_ins.keep_draft(db, visit, activity, typed)
            context.commit()
        return page(typed), 400
    context.commit()
    # The next page then says that the questions are no longer those that were answered.
    outdated_prompts = request.form["prompts"] if answer_form.questions_changed(activity) else None
    return context.go("home.show", prompts=outdated_prompts)


@pages.post("/draft")
@open_to(STUDENT)
def keep_draft() -> ResponseReturnValue:
    activity = context.activity()
    hand_ins.keep_draft(context.db(), context.visit(), activity, answer_form.posted_texts(activity))
    context.commit()
    return "", 409 if answer_form.questions_changed(activity) else 204


@pages.post("/second-look/<id:question_id>")
@open_to(STUDENT)
def ask_second_look(question_id: int) -> ResponseReturnValue:
    question = context.question(question_id)
    try:
        second_looks.ask(context.db(), question, context.visit().person, posted_id("criterion"), request.form["reason"])
    except UserError as error:
        refuse(error)
        return page(), 400
    context.commit()
    return context.go("home.show", _anchor=f"question-{question_id}")
