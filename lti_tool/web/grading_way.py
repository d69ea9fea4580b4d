"""Leading the teacher through a question: what the grading page shows for the next step."""

from typing import Any

from lti_tool.db.activities import Question
from lti_tool.grading.marking import marks
from lti_tool.grading.marking.board import Board
from lti_tool.grading.suggesting.next_step import Ask, Kind, NextStep
from lti_tool.web import audit_page, context, grading_answer
from lti_tool.web.grading_listing import Place

#: The address remembers this many skips.
_MOST_SKIPS = 100


def skipped(here: Place) -> list[str]:
    return list(filter(None, here.get("skip", "").split(",")))


def skipping(here: Place, key: str) -> str:
    """The address's skips with one more. One that is skipped again goes to the back."""
    earlier = [other for other in skipped(here) if other != key]
    return ",".join([*earlier, key][-_MOST_SKIPS:])


def starts_with_a_list(question: Question, step: NextStep) -> bool:
    """Short answers can be graded in their groups, or one by one while those are being made."""
    return not question.has_rubric and step.kind in (Kind.GROUPS, Kind.WAIT, Kind.DONE)


def view(question: Question, step: NextStep, here: Place) -> dict[str, Any]:
    if step.kind in (Kind.AUDIT, Kind.ACCEPT):
        return audit_page.view(question)
    if step.kind == Kind.RUBRIC:
        return {"view": "pause", "skip": skipping(here, Kind.RUBRIC)}
    shown = _asking(question, step.asks[0]) if step.asks else None
    if shown is None:
        return {"view": "pause"}
    return shown | {"skip": skipping(here, step.asks[0].key)}


def _asking(question: Question, ask: Ask) -> dict[str, Any] | None:
    """None if the answer has been replaced in the last instant."""
    if ask.criterion_id is None and len(question.criteria) > 1:
        return grading_answer.sheet_view(question, ask.answer_id, shared=True)
    criterion = marks.criterion_of(question, ask.criterion_id or question.criteria[0].id)
    shown = Board(context.db(), question, context.viewer(), criterion=criterion)
    entry = next((entry for entry in shown.all.entries if entry.id == ask.answer_id), None)
    if entry is None:
        return None
    return {
        "view": "doubt",
        "board": shown,
        "asked": shown.all.wording(entry.wording),
        "entry": entry,
        "in_full": ask.criterion_id is None,
    }
