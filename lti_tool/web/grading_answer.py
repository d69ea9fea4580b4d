"""The grading page by answer: one whole text, with its passages and all its ticks."""

from typing import Any

from flask import request

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Decision
from lti_tool.db.edits import Edit
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking import answer_sheets, progress, remarks
from lti_tool.grading.marking.answer_sheets import AnswerSheet
from lti_tool.grading.marking.groups import CHANGED
from lti_tool.grading.marking.undo_history import Step
from lti_tool.messages import N_, UserError
from lti_tool.web import context
from lti_tool.web.grading_listing import Place
from lti_tool.web.ids import parse_id, posted_id


def sheet_view(question: Question, answer_id: int, *, shared: bool) -> dict[str, Any] | None:
    sheet = answer_sheets.of(context.db(), question, context.viewer(), answer_id, shared=shared)
    if sheet is None:
        return None
    # After a refusal the sheet comes back as she had filled it in.
    typed = request.form if posted_id("answer") == answer_id else None
    return {"view": "sheet", "sheet": sheet, "typed": typed}


def posted_sheet(question: Question) -> dict[str, Any] | None:
    answer_id = posted_id("answer")
    return sheet_view(question, answer_id, shared="shared" in request.form) if answer_id else None


def view(question: Question, here: Place, done: Step | None) -> dict[str, Any]:
    """The answer in the address, or the one that an undo concerned, or the first that is ungraded."""
    graded = progress.in_order(context.db(), question, context.viewer())
    answer_ids = list(graded)
    wanted = (parse_id(here.get("answer", "")), done.first_answer_id if done else None)
    ungraded = [own for own in answer_ids if not graded[own]]
    candidates = [own for own in wanted if own and own in graded] + ungraded + answer_ids
    shown = sheet_view(question, candidates[0], shared=False) if candidates else None
    if shown is None:
        return {"view": "pause"}
    here["answer"] = answer_id = shown["sheet"].answer.id
    position = answer_ids.index(answer_id)
    return shown | {
        "position": position + 1,
        "previous": answer_ids[position - 1] if position else None,
        "subsequent": answer_ids[position + 1] if position + 1 < len(answer_ids) else None,
        "next_ungraded": _next_ungraded(graded, answer_id),
    }


def after(question: Question, answer_id: int) -> int:
    """Where confirming leads: to the next ungraded answer or, with none left, simply to the next."""
    graded = progress.in_order(context.db(), question, context.viewer())
    return _next_ungraded(graded, answer_id) or next((own for own in graded if own > answer_id), answer_id)


def _next_ungraded(graded: dict[int, bool], answer_id: int) -> int | None:
    others = [own for own, is_graded in graded.items() if not is_graded and own != answer_id]
    return min(others, key=lambda own: (own < answer_id, own), default=None)


def confirm(question: Question) -> Decision | Edit | None:
    """Do what the posted sheet says. Returns the last step that this made."""
    db = context.db()
    author = context.viewer()
    form = request.form
    sheet = answer_sheets.of(db, question, author, posted_id("answer") or 0, shared="shared" in form)
    if sheet is None:
        raise UserError(CHANGED)
    chosen = _chosen(sheet)
    made = answer_sheets.confirm(
        db, question, author, sheet, chosen, target=form.get("target", ""), confirmed=form.get("confirmed")
    )
    # Fields that she has not touched say nothing, whatever a colleague has written since.
    typed = (form.get("adjustment", ""), form.get("comment", "").replace("\r\n", "\n"))
    if typed == (form.get("old-adjustment", ""), form.get("old-comment", "").replace("\r\n", "\n")):
        return made
    answer = db.get_one(Answer, sheet.answer.id)
    return remarks.save(db, question, author, answer, *typed, seen=form.get("seen")) or made


def _chosen(sheet: AnswerSheet) -> dict[Criterion, Mark]:
    """A browser sends nothing for a box without a tick, so the form also lists the criteria that it showed."""
    shown = request.form.get("criteria", "").split()
    chosen = {}
    for line in sheet.lines:
        criterion = line.criterion
        if str(criterion.id) not in shown:
            continue
        mark_id = posted_id(f"c{criterion.id}")
        mark = next((mark for mark in criterion.marks if mark.id == mark_id), None)
        if mark is None and not criterion.is_item:
            raise UserError(N_("Choose a mark for each line, then confirm."))
        chosen[criterion] = mark or criterion.lacks
    return chosen
