"""The settings of the course, and those in which a question differs."""

from collections.abc import Mapping

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.grading.authoring import settings_form
from lti_tool.grading.marking import engine_settings, regrouping
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("preferences", __name__)


@pages.get("/settings")
@pages.get("/settings/<id:question_id>")
@open_to(STAFF)
def show(question_id: int | None = None, moves: regrouping.Moves | None = None) -> str:
    visit = context.visit()
    question = None if question_id is None else context.question(question_id)
    own = question.preferences if question else engine_settings.DEFAULTS | visit.course.preferences
    inherited = engine_settings.inherited(question) if question else engine_settings.DEFAULTS

    def shown(values: Mapping[str, object]) -> dict[str, str]:
        return {
            setting.name: setting.shown(values.get(setting.name), visit.locale) for setting in settings_form.SETTINGS
        }

    return render_template(
        "preferences.html",
        activity=context.activity(),
        question=question,
        moves=moves,
        settings=settings_form.SETTINGS,
        own=shown(own),
        inherited=shown(inherited),
    )


@pages.post("/settings")
@pages.post("/settings/<id:question_id>")
@open_to(STAFF)
def save(question_id: int | None = None) -> ResponseReturnValue:
    db = context.db()
    typed = _changed_fields()
    try:
        context.viewer().check_sees_everyone()
        if question_id is None:
            unsettled = settings_form.set_course(db, context.activity().course, typed)
        else:
            unsettled = settings_form.set_question(db, context.question(question_id), typed)
        regrouping.start(db, context.viewer(), unsettled, confirmed=request.form.get("confirmed"))
    except regrouping.Unconfirmed as unconfirmed:
        db.rollback()
        return show(question_id, unconfirmed.moves), 409
    except UserError as error:
        refuse(error)
        return show(question_id), 400
    context.commit()
    return context.go(".show", question_id=question_id, saved=1)


def _changed_fields() -> dict[str, str]:
    """Only what she changed, so that a colleague's change to another setting stays."""
    form = request.form
    posted = [setting.name for setting in settings_form.SETTINGS if setting.name in form]
    return {name: form[name] for name in posted if form[name] != form.get(f"was-{name}")}
