"""A comment and an adjustment for one student's answer, as steps that can be undone. The caller holds the lock."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Remark
from lti_tool.db.edits import Edit, EditKind
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import edits
from lti_tool.grading.marking.marks import MOST_FEEDBACK
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

#: An adjustment, as a share of the question's points, and a comment.
_Content = tuple[float, str]


def seal(adjustment: float, comment: str) -> str:
    """What a form remembers of the remark that it was filled from."""
    return fingerprint((float(adjustment), comment))


def save(
    db: Session, question: Question, author: Viewer, answer: Answer, adjustment: str, comment: str, *, seen: str | None
) -> Edit | None:
    """Takes what she typed, with the adjustment in points. Returns None if that changes nothing."""
    if not answer.current:
        raise UserError(N_("The student has a newer answer. Grade that on the question's page."))
    latest = _latest(db, answer.id)
    present = _content(latest)
    points = forms.number(adjustment.strip() or "0", -question.points, question.points)
    unchanged = points == round(present[0] * question.points, 2)
    wanted = (present[0] if unchanged else points / question.points, forms.text(comment, MOST_FEEDBACK))
    if wanted == present:
        return None
    if latest and seen != seal(*present):
        raise UserError(
            N_("%(name)s has meanwhile written “%(comment)s”, with %(points)s points. Save again to replace that."),
            name=db.get_one(Person, latest.author_id).label,
            comment=latest.comment,
            points=f"{latest.adjustment * question.points:+.4g}",
        )
    remark = _append(db, answer.id, author, wanted)
    return edits.record(db, question, author, EditKind.REMARK, remark.id, {})


def can_reverse(db: Session, author: Viewer, step: Edit, *, undone: bool) -> bool:
    """Not once someone has written another, or the student is out of her sight."""
    remark = db.get(Remark, step.subject_id)
    if remark is None:
        return False
    in_sight = db.scalar(select(Answer.id).where(Answer.id == remark.answer_id, author.sees(Answer.person_id)))
    left = remark if undone else _latest(db, remark.answer_id, before=remark.id)
    return bool(in_sight) and _content(_latest(db, remark.answer_id)) == _content(left)


def reverse(db: Session, author: Viewer, step: Edit, *, undone: bool) -> None:
    remark = db.get_one(Remark, step.subject_id)
    wanted = _latest(db, remark.answer_id, before=remark.id) if undone else remark
    _append(db, remark.answer_id, author, _content(wanted))
    edits.record_reversal(db, step, author, undone=undone)


def answer_of(db: Session, step: Edit) -> int | None:
    return db.scalar(select(Remark.answer_id).filter_by(id=step.subject_id))


def pass_on(db: Session, from_id: int, to_id: int) -> None:
    """To another version of the same text."""
    if latest := _latest(db, from_id):
        db.add(
            Remark(answer_id=to_id, author_id=latest.author_id, adjustment=latest.adjustment, comment=latest.comment)
        )


def _latest(db: Session, answer_id: int, before: int | None = None) -> Remark | None:
    remarks = select(Remark).filter_by(answer_id=answer_id)
    if before:
        remarks = remarks.where(Remark.id < before)
    return db.scalar(remarks.order_by(Remark.id.desc()).limit(1))


def _append(db: Session, answer_id: int, author: Viewer, content: _Content) -> Remark:
    adjustment, comment = content
    remark = Remark(answer_id=answer_id, author_id=author.id, adjustment=adjustment, comment=comment)
    db.add(remark)
    db.flush()
    return remark


def _content(remark: Remark | None) -> _Content:
    return (remark.adjustment, remark.comment) if remark else (0.0, "")
