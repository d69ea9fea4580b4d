"""Storing answers, whatever their source. A new text is a new version, and a grade stays with the text that got it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, exists, insert, literal, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.database import batches
from lti_tool.db.decisions import DecidedAnswer, Decision
from lti_tool.db.locks import lock
from lti_tool.db.suggestions import Suggestion
from lti_tool.db.takings import Taking, TakingState
from lti_tool.grading.intake import versions
from lti_tool.grading.intake.attachments import Enclosure, own_wording
from lti_tool.grading.intake.versions import Change, Incoming, Step, Version
from lti_tool.grading.marking import grades, reanalysis, remarks, standing
from lti_tool.markers import attached_to
from nlp.reading.wording import wording_of

#: Seconds for which the answers of a pull or a file gather, so that they are not analysed after every piece.
GATHERING = 60
#: The engine's view of an answer that it has yet to see.
_UNSEEN = dict.fromkeys(("cluster", "subcluster", "typicality"))
_NEW_VERSION = (Change.ADDED, Change.REPLACED, Change.COMPLETED)


class Current(NamedTuple):
    id: int
    mark_ids: tuple[int, ...]


def store(
    db: Session,
    question: Question,
    texts: Mapping[int, str],
    delay: float = 0,
    enclosures: Mapping[int, Enclosure] | None = None,
) -> int:
    """Make each person's text their answer, and return how many answers that changed.

    The question is analysed at most `delay` seconds later.
    """
    question_id = question.id
    lock(db, question)
    stored = versions.stored(db, question_id, list(texts))
    steps = {}
    for person_id, text in texts.items():
        enclosure = (enclosures or {}).get(person_id, Enclosure())
        steps[person_id] = versions.compare(stored[person_id], Incoming(text, enclosure))
    return write(db, question_id, steps, delay, late=grading_has_begun(db, question_id))


def grading_has_begun(db: Session, question_id: int) -> bool:
    return bool(db.scalar(select(exists().where(Decision.question_id == question_id))))


def write(db: Session, question_id: int, steps: Mapping[int, Step], delay: float, *, late: bool) -> int:
    """Carry out each person's step, and return how many changed anything. The caller holds the question's lock."""
    _learn_of_attachments(db, steps.values())
    changing = {person_id: step for person_id, step in steps.items() if step.change != Change.NONE}
    if not changing:
        return 0
    retire(db, [step.old.id for step in changing.values() if step.old])
    bring_back(db, [step.kept.id for step in changing.values() if step.change == Change.RESTORED and step.kept])
    rows = [
        {"question_id": question_id, "person_id": person_id, "late": late} | _new_version(step.incoming, step.old)
        for person_id, step in changing.items()
        if step.change in _NEW_VERSION and step.incoming
    ]
    if rows:
        db.connection().execute(insert(Answer), rows)
    for person_id, step in changing.items():
        if step.change == Change.COMPLETED and step.old:
            _pass_grade_on(db, question_id, person_id, step.old)
    reanalysis.request(db, question_id, delay)
    return len(changing)


def withdraw(db: Session, question: Question, person_ids: Collection[int], delay: float = 0) -> int:
    """These people no longer have an answer to the question. Their texts and grades stay, as earlier versions."""
    lock(db, question)
    theirs = update(Answer).filter_by(question_id=question.id, current=True).values(current=False)
    count = 0
    for batch in batches(list(person_ids)):
        count += db.connection().execute(theirs.where(Answer.person_id.in_(batch))).rowcount
    if count:
        reanalysis.request(db, question.id, delay)
    return count


def retire(db: Session, answer_ids: Sequence[int]) -> None:
    for batch in batches(answer_ids):
        db.connection().execute(update(Answer).where(Answer.id.in_(batch)).values(current=False))


def bring_back(db: Session, answer_ids: Sequence[int]) -> None:
    """Make earlier versions current. The groups may have changed since, so the engine places them anew."""
    current = update(Answer).values(current=True, moved=False, **_UNSEEN)
    for batch in batches(answer_ids):
        db.connection().execute(current.where(Answer.id.in_(batch)))
        db.connection().execute(delete(Suggestion).where(Suggestion.answer_id.in_(batch)))


def came_from_a_file(db: Session, activity: Activity) -> bool:
    """Whether the activity's answers were uploaded, and that was not undone."""
    if activity.pulled:
        return False
    taken = exists().where(Taking.activity_id == activity.id, Taking.filename != "", Taking.state != TakingState.UNDONE)
    # A file from before takings were recorded shows in its answers: only those who typed theirs have handed in.
    handed_in = exists().where(HandIn.activity_id == activity.id, HandIn.person_id == Answer.person_id)
    own = select(Question.id).filter_by(activity_id=activity.id)
    untyped = exists().where(Answer.question_id.in_(own), Answer.current, ~handed_in)
    return bool(db.scalar(select(taken | untyped)))


def any_current(db: Session, question: Question) -> bool:
    return bool(db.scalar(select(exists().where(Answer.question_id == question.id, Answer.current))))


def current_of(db: Session, question_id: int, person_ids: Collection[int]) -> dict[int, Current]:
    """By person id, for no more people than one piece has."""
    theirs = (Answer.question_id == question_id) & Answer.current & Answer.person_id.in_(person_ids)
    rows = db.execute(select(Answer.person_id, Answer.id).where(theirs)).all()
    given = grades.mark_ids(db, theirs)
    return {person_id: Current(answer_id, given.get(answer_id, ())) for person_id, answer_id in rows}


def _new_version(incoming: Incoming, old: Version | None) -> dict[str, Any]:
    attached = attached_to(incoming.text)
    return {
        "text": incoming.text,
        "wording": own_wording() if attached else wording_of(incoming.text),
        "flattened": incoming.loss is not None,
        "changed": bool(old and (old.mark_ids or old.changed)),
        "attached": attached,
        "fingerprint": incoming.enclosure.fingerprint if attached else None,
        "address": incoming.enclosure.address if attached else None,
    }


def _learn_of_attachments(db: Session, steps: Collection[Step]) -> None:
    """An answer that stays may have been stored without its fingerprint, or with the address of an earlier attempt."""
    for step in steps:
        if step.change not in (Change.NONE, Change.RESTORED) or not step.kept or not step.incoming:
            continue
        given = vars(step.incoming.enclosure)
        news = {name: value for name, value in given.items() if value and value != getattr(step.kept, name)}
        if news and attached_to(step.kept.text):
            db.connection().execute(update(Answer).filter_by(id=step.kept.id).values(news))


def _pass_grade_on(db: Session, question_id: int, person_id: int, old: Version) -> None:
    """The decisions on a flattened text also cover the whole one that has taken its place."""
    new = {"question_id": question_id, "person_id": person_id, "current": True}
    facts = update(Answer).filter_by(**new).values(changed=old.changed, file_score=old.file_score)
    new_id = db.connection().execute(facts.returning(Answer.id)).scalar_one()
    covering = select(DecidedAnswer.decision_id, literal(new_id)).filter_by(answer_id=old.id)
    db.connection().execute(insert(DecidedAnswer).from_select(["decision_id", "answer_id"], covering))
    standing.settle(db, select(literal(new_id)))
    remarks.pass_on(db, old.id, new_id)
