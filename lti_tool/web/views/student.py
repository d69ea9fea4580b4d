"""A student's own answers and result."""

from collections.abc import Mapping
from contextlib import suppress

from flask import Blueprint, current_app, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.grading import forms, hand_ins, results, second_looks
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STUDENT, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("student", __name__)


def page(typed: Mapping[int, str] | None = None) -> str:
    db, visit, activity = context.db(), context.visit(), context.activity()
    work = hand_ins.work_of(db, visit, activity)
    drafts = work.drafts | {id_: forms.plain(text) for id_, text in (typed or {}).items()}
    return render_template(
        "student.html",
        activity=activity,
        work=work,
        drafts={id_: text for id_, text in drafts.items() if text != work.texts.get(id_, "")},
        result=results.result_of(db, activity, visit.person_id) if work.graded else None,
        most_reason=second_looks.MOST_CHARS,
    )


def _typed() -> dict[int, str]:
    fields = {question.id: f"answer-{question.id}" for question in context.activity().questions}
    return {id_: request.form[field] for id_, field in fields.items() if field in request.form}


@pages.app_template_global()
def unsent_texts() -> list[str]:
    """What a student was sending when the request failed, for the error page to give back."""
    readable = (request.content_length or float("inf")) <= current_app.config["MAX_FORM_MEMORY_SIZE"]
    if request.blueprint != pages.name or request.mimetype != "application/x-www-form-urlencoded" or not readable:
        return []
    return [text for name, text in request.form.items() if name.startswith(("answer-", "reason")) and text.strip()]


@pages.post("/answers")
@open_to(STUDENT)
def hand_in() -> ResponseReturnValue:
    db, visit, activity, typed = context.db(), context.visit(), context.activity(), _typed()
    try:
        hand_ins.hand_in(db, visit, activity, typed)
    except UserError as error:
        refuse(error)
        # What cannot even be a draft is still shown back.
        with suppress(UserError):
            hand_ins.keep_draft(db, visit, activity, typed)
            context.commit()
        return page(typed), 400
    context.commit()
    return context.go("home.show")


@pages.post("/draft")
@open_to(STUDENT)
def keep_draft() -> ResponseReturnValue:
    hand_ins.keep_draft(context.db(), context.visit(), context.activity(), _typed())
    context.commit()
    return "", 204


@pages.post("/second-look/<id:question_id>")
@open_to(STUDENT)
def ask_second_look(question_id: int) -> ResponseReturnValue:
    question = context.question(question_id)
    try:
        second_looks.ask(context.db(), question, context.visit().person, request.form["reason"])
    except UserError as error:
        refuse(error)
        return page(), 400
    context.commit()
    return context.go("home.show", _anchor=f"question-{question_id}")
