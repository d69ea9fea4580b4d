"""The editor of a question's rubric."""

from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from lti_tool.db.activities import Question
from lti_tool.files.limits import MAX_ITEM_CHARS, MAX_ITEMS
from lti_tool.grading.authoring import item_lists, rubric_saving
from lti_tool.grading.authoring.rubric_form import RubricForm
from lti_tool.grading.marking import reanalysis, rubric_edits, rubrics
from lti_tool.grading.suggesting import proposals
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.grading_page import did
from lti_tool.web.ids import parse_id
from lti_tool.web.nested_form import nested

pages = Blueprint("rubric", __name__)

#: In characters: a full rubric, with room for its bullets and points.
_LONGEST_LIST = 2 * MAX_ITEMS * MAX_ITEM_CHARS


@pages.get("/questions/<id:question_id>/rubric")
@open_to(STAFF)
def show(question_id: int) -> str:
    question = context.question(question_id)
    proposals.ask(context.db(), question)
    context.commit()
    return _page(question, rubric_saving.form_of(context.db(), question, context.visit().locale))


@pages.post("/questions/<id:question_id>/rubric")
@open_to(STAFF)
def save(question_id: int) -> ResponseReturnValue:
    db = context.db()
    question = context.question(question_id)
    form = _posted()
    try:
        form.add_items(_listed())
    except UserError as error:
        refuse(error)
        return _page(question, form, pasted=request.form.get("pasted")), 400
    if "change" in request.form:
        action, _, at = request.form["change"].partition(":")
        return _page(question, form, action=action, focus=form.change(action, parse_id(at) or 0))

    try:
        fit = request.form.get("fit")
        step = rubric_saving.save(
            db, question, context.viewer(), form, fit=fit, confirmed=request.form.get("confirmed")
        )
    except (rubric_saving.Unfit, rubric_edits.Unconfirmed) as asking:
        db.rollback()
        return _page(question, form, asking=asking), 409
    except UserError as error:
        refuse(error)
        if isinstance(error, rubric_edits.Overtaken):
            form.seen = rubrics.draft_of(question).seal
        return _page(question, form, cause=error, overtaken=isinstance(error, rubric_edits.Overtaken)), 400
    context.commit()
    return context.go("grading.show", question_id=question_id, **did(step))


def _posted() -> RubricForm:
    try:
        return RubricForm.model_validate(nested(request.form))
    except (ValidationError, ValueError):
        abort(400)


def _listed() -> list[tuple[str, str]]:
    """The proposals that she ticked, and the items that she pasted."""
    proposed = [(statement, item_lists.USUAL_POINTS) for statement in request.form.getlist("proposed")]
    pasted = item_lists.items_in(forms.text(request.form.get("pasted", ""), _LONGEST_LIST))
    if len(pasted) > MAX_ITEMS:
        raise UserError(N_("A rubric has at most %(most)s items."), most=MAX_ITEMS)
    return proposed + pasted


def _page(question: Question, form: RubricForm, **shown: Any) -> str:
    db = context.db()
    present = {fields.statement for fields in form.criteria}
    proposed = proposals.proposals(db, question, context.viewer())
    return render_template(
        "rubric.html",
        activity=question.activity,
        question=question,
        form=form,
        proposals=[proposal for proposal in proposed if proposal.statement not in present],
        task=reanalysis.task_of(db, question),
        **shown,
    )
