"""Writing one piece of a plan, and with it what it takes to undo that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import insert, literal, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Attachment
from lti_tool.db.base import now
from lti_tool.db.decisions import Scope
from lti_tool.db.files import UploadedFile
from lti_tool.db.takings import TakenAnswer, TakenQuestion, Taking
from lti_tool.grading.intake import answers
from lti_tool.grading.intake.versions import Change
from lti_tool.grading.marking import decisions, marks
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources.takings import Overtaken
from lti_tool.grading.uploading import participants, upload_facts, upload_ticks
from lti_tool.grading.uploading.upload_moves import Move


@dataclass
class Setting:
    """What holds for all the pieces of one question."""

    #: Whether grading had begun before the first.
    late: bool
    #: For each of the file's items, the id of its criterion.
    criterion_ids: Sequence[int | None] = ()
    #: The ids of the marks that the file's rubric has removed or brought back since the plan was made.
    changed_marks: set[int] = field(default_factory=set)


def write(db: Session, record: TakenQuestion, author: Viewer, piece: Sequence[Move], setting: Setting) -> None:
    """The caller holds the locks of the activity and of the question."""
    question = db.get_one(Question, record.question_id)
    moves = _by_person(db, question, piece)
    _check_unchanged(db, question, moves, setting.changed_marks)
    before = {person_id: move.facts_before for person_id, move in moves.items()}
    # A stand-in's answer that gives way must do so before it changes hands.
    answers.retire(db, [move.step.old.id for move in piece if move.step.change == Change.REMOVED and move.step.old])
    for person_id, move in moves.items():
        if move.stand_in:
            answer_ids = participants.reveal(db, question.id, move.stand_in, person_id)
            before[person_id] |= {"stand_in": move.stand_in, "answer_ids": answer_ids}
    steps = {person_id: move.step for person_id, move in moves.items()}
    answers.write(db, question.id, steps, answers.GATHERING, late=setting.late)

    current = answers.current_of(db, question.id, moves)
    facts = {person_id: move.facts_after for person_id, move in moves.items()}
    upload_facts.set_facts(db, question.id, facts, current)
    answer_ids_now = {person_id: current[person_id].id for person_id, move in moves.items() if move.row}
    by_answer = {answer_id: moves[person_id] for person_id, answer_id in answer_ids_now.items()}
    _give_scores(db, record, author, by_answer)
    upload_ticks.give(db, record, author, setting.criterion_ids, by_answer)
    _keep_files(db, record, by_answer)
    rows = [
        {
            "person_id": person_id,
            "before_id": move.step.old.id if move.step.old else None,
            "after_id": answer_ids_now.get(person_id),
            "before": before[person_id],
        }
        for person_id, move in moves.items()
    ]
    db.connection().execute(insert(TakenAnswer).values(taking_id=record.taking_id, question_id=question.id), rows)


def _by_person(db: Session, question: Question, piece: Sequence[Move]) -> dict[int, Move]:
    """New participants get their stand-ins here."""
    names = {move.row["seat"]["number"]: move.row["student"] for move in piece if move.row and not move.person_id}
    stand_ins = participants.add_stand_ins(db, question.activity, names) if names else {}
    moves = {}
    for move in piece:
        if move.person_id:
            moves[move.person_id] = move
        elif move.row:
            moves[stand_ins[move.row["seat"]["number"]]] = move
    return moves


def _check_unchanged(db: Session, question: Question, moves: Mapping[int, Move], changed_marks: set[int]) -> None:
    """The plan was made without a lock, and colleagues may have graded since."""
    if question.removed:
        raise Overtaken
    stand_ins = [move.stand_in for move in moves.values() if move.stand_in]
    current = answers.current_of(db, question.id, [*moves, *stand_ins])
    for person_id, move in moves.items():
        old = move.step.old
        found = current.get(old.person_id if old else person_id)
        same_answer = (found and found.id) == (old and old.id)
        same_grade = changed_marks >= set(found.mark_ids if found else ()) ^ set(move.old_mark_ids)
        if move.row and not same_answer:
            raise Overtaken
        if move.affects_grade and not (same_answer and same_grade):
            raise Overtaken


def _give_scores(db: Session, record: TakenQuestion, author: Viewer, by_answer: Mapping[int, Move]) -> None:
    """A score in the file is the teacher's decision on that answer."""
    question = db.get_one(Question, record.question_id)
    scored = defaultdict(list)
    for answer_id, move in by_answer.items():
        if move.score is not None:
            scored[move.score].append(answer_id)
    for score, answer_ids in scored.items():
        mark = marks.for_score(question, score, question.activity.course.language)
        decision = decisions.record(db, question, author, Scope.ANSWER, answer_ids, mark)
        record.decision_ids = [*record.decision_ids, decision.id]


def _keep_files(db: Session, record: TakenQuestion, by_answer: Mapping[int, Move]) -> None:
    """The database copies them, so none passes through memory."""
    wanted = [answer_id for answer_id, move in by_answer.items() if move.files]
    if not wanted:
        return
    upload_id = db.get_one(Taking, record.taking_id).upload_id
    kept = set(db.scalars(select(Attachment.answer_id).where(Attachment.answer_id.in_(wanted))))
    created_at = literal(now(), Attachment.created_at.type)
    for answer_id in set(wanted) - kept:
        files = select(created_at, literal(answer_id), UploadedFile.name, UploadedFile.content)
        own = files.where(UploadedFile.upload_id == upload_id, UploadedFile.number.in_(by_answer[answer_id].files))
        db.execute(insert(Attachment).from_select(["created_at", "answer_id", "name", "content"], own))
