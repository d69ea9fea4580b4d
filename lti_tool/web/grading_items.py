"""The grading page by item: one criterion for the whole class."""

from typing import Any

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.marking import progress
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.passage_list import PassageList
from lti_tool.grading.marking.undo_history import Step
from lti_tool.web import context
from lti_tool.web.grading_listing import ROWS, Place
from lti_tool.web.ids import parse_id


def criterion_at(question: Question, here: Place, done: Step | None) -> Criterion:
    """The one in the address, or the one that an undo concerned, or the first."""
    wanted = here.get("group") or (done and f"i{done.criterion_id}")
    return next((own for own in question.criteria if f"i{own.id}" == wanted), question.criteria[0])


def view(question: Question, shown: Board, here: Place, done: Step | None) -> dict[str, Any]:
    """Fills in `here`, so that the page's links and forms come back to it."""
    passages = PassageList(shown, searching=bool(here.get("q")))
    undone_row = passages.holding(done.first_answer_id) if done and done.first_answer_id else None
    at = here.get("at", "")
    # The key of a row ends in its first answer's id, whichever band it is in by now.
    moved_row = passages.holding(parse_id(at.partition("-w")[2]) or 0)
    selected = passages.find(at) or moved_row or undone_row or passages.first_to_decide()
    here["group"] = f"i{shown.criterion.id}"
    decided = progress.decided(context.db(), question, context.viewer())
    position = question.criteria.index(shown.criterion) + 1
    from_the_next = question.criteria[position:] + question.criteria[:position]
    return {
        "view": "items",
        "bands": passages.bands,
        "selected": selected.key if selected else None,
        "decided": decided,
        "unfinished": next((own for own in from_the_next if decided[own.id] < len(shown.all.entries)), None),
        "rows": ROWS,
    }
