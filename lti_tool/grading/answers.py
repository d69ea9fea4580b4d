"""Storing answers, whatever their source. A new text is a new version, and starts without a grade."""

from collections.abc import Collection, Mapping

from sqlalchemy import exists, func, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, HandIn
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Decision
from lti_tool.grading import tasks
from lti_tool.grading.attachments import Enclosure, own_wording
from lti_tool.markers import attached_to
from nlp.wording import wording_of


def store(
    db: Session,
    question: Question,
    texts: Mapping[int, str],
    delay: float = 0,
    enclosures: Mapping[int, Enclosure] | None = None,
) -> int:
    """Store each person's text unless it is already their answer, and return how many were stored.

    The question is analysed at most `delay` seconds later.
    """
    question_id = question.id
    lock(db, question)
    latest = select(
        Answer.person_id, Answer.id, Answer.text, Answer.mark_id, Answer.changed, Answer.fingerprint
    ).filter_by(question_id=question_id, current=True)
    before = {
        row.person_id: row
        for batch in batches(list(texts))
        for row in db.execute(latest.where(Answer.person_id.in_(batch)))
    }
    late = bool(db.scalar(select(exists().where(Decision.question_id == question_id))))
    rows, outdated = [], []
    for person_id, text in texts.items():
        old = before.get(person_id)
        enclosure = (enclosures or {}).get(person_id, Enclosure())
        attached = attached_to(text)
        fingerprints = {old and old.fingerprint, enclosure.fingerprint} - {None}
        if old and old.text == text and not (attached and len(fingerprints) > 1):
            continue
        if old:
            outdated.append(old.id)
        changed = bool(old and (old.mark_id or old.changed))
        rows.append(
            {
                "question_id": question_id,
                "person_id": person_id,
                "text": text,
                "wording": own_wording() if attached else wording_of(text),
                "attached": attached,
                "fingerprint": attached and enclosure.fingerprint,
                "address": attached and enclosure.address,
                "changed": changed,
                "late": late,
            }
        )
    for ids in batches(outdated):
        db.execute(update(Answer).where(Answer.id.in_(ids)).values(current=False))
    if rows:
        db.execute(insert(Answer), rows)
        tasks.request(db, tasks.Kind.ANALYSE, question_id, delay)
    return len(rows)


def withdraw(db: Session, question: Question, person_ids: Collection[int], delay: float = 0) -> int:
    """These people no longer have an answer to the question. Their texts and grades stay, as earlier versions."""
    lock(db, question)
    theirs = update(Answer).filter_by(question_id=question.id, current=True).values(current=False)
    count = 0
    for batch in batches(list(person_ids)):
        count += db.connection().execute(theirs.where(Answer.person_id.in_(batch))).rowcount
    if count:
        tasks.request(db, tasks.Kind.ANALYSE, question.id, delay)
    return count


def came_from_a_file(db: Session, activity: Activity) -> bool:
    """Whether the activity's answers were uploaded. Only those who typed theirs have handed in."""
    if activity.pulled:
        return False
    handed_in = exists().where(HandIn.activity_id == activity.id, HandIn.person_id == Answer.person_id)
    own = select(Question.id).filter_by(activity_id=activity.id)
    return bool(db.scalar(select(exists().where(Answer.question_id.in_(own), ~handed_in))))


def tally(db: Session, question: Question) -> tuple[int, int]:
    """How many current answers there are, and how many of them are graded."""
    counts = select(func.count(), func.count(Answer.mark_id)).where(Answer.question_id == question.id, Answer.current)
    answered, graded = db.execute(counts).one()
    return answered, graded
