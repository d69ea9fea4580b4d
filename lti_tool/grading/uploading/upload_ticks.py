"""A file's `ticks`: which of them are news, and giving those as the teacher's decisions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.decisions import DecidedAnswer, Decision, Scope
from lti_tool.db.takings import TakenQuestion
from lti_tool.grading.marking import decisions
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources.takings import Overtaken
from lti_tool.grading.uploading.upload_moves import Move
from lti_tool.grading.uploading.upload_rubrics import RubricPlan


def add_to(db: Session, question: Question | None, rubric: RubricPlan, moves: Collection[Move]) -> None:
    """Fill in each move's `ticks`. One that an earlier file had too does not undo a change made in the tool since."""
    from_files = _given_by_files(db, question) if question else {}
    for move in moves:
        kept = move.step.kept
        for item, tick in enumerate(move.row.get("ticks", ()) if move.row else ()):
            criterion = rubric.criterion(item)
            if tick is None or criterion is None:
                continue
            decided = kept is not None and any(mark.id in kept.mark_ids for mark in criterion.marks)
            if not (kept and decided and from_files.get((kept.id, criterion.id)) == criterion.marks[tick].id):
                move.ticks[item] = tick


def _given_by_files(db: Session, question: Question) -> dict[tuple[int, int | None], int | None]:
    """By an answer's id and a criterion's, the mark that a file last gave. An undone taking has left no record."""
    records = db.scalars(select(TakenQuestion.decision_ids).filter_by(question_id=question.id))
    decision_ids = [decision_id for own in records for decision_id in own]
    given = select(DecidedAnswer.answer_id, Decision.criterion_id, Decision.mark_id).join(Decision)
    rows = db.execute(given.where(Decision.id.in_(decision_ids)).order_by(Decision.id))
    return {(answer_id, criterion_id): mark_id for answer_id, criterion_id, mark_id in rows}


def give(
    db: Session, record: TakenQuestion, author: Viewer, criterion_ids: Sequence[int | None], moves: Mapping[int, Move]
) -> None:
    """`moves` is by answer id, and `criterion_ids` by the file's items. On the grading page this is one step."""
    question = db.get_one(Question, record.question_id)
    criteria = {criterion.id: criterion for criterion in question.criteria}
    ticked = defaultdict(list)
    for answer_id, move in moves.items():
        for item, tick in move.ticks.items():
            ticked[item, tick].append(answer_id)
    step_id = None
    for (item, tick), answer_ids in sorted(ticked.items()):
        criterion = criteria.get(criterion_ids[item] or 0)
        if criterion is None:
            raise Overtaken
        decision = decisions.record(db, question, author, Scope.ANSWER, answer_ids, criterion.marks[tick])
        decision.step_id = step_id
        step_id = step_id or decision.id
        record.decision_ids = [*record.decision_ids, decision.id]
