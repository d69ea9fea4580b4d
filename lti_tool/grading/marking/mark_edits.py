"""Adding, editing and deleting marks for the whole answer, as steps that can be undone. The caller holds the lock."""

import json
from contextlib import suppress

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.decisions import DecidedAnswer, Decision
from lti_tool.db.edits import Edit, EditKind
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking import clashes, edits, marks, standing
from lti_tool.grading.marking.clashes import Grade
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError


class Overtaken(UserError):
    """Someone changed the mark after the editor last saw it."""

    def __init__(self, present: Grade, merged: Grade) -> None:
        message = N_(
            "Someone has changed this mark to “%(name)s”, %(points)s points, with the feedback “%(feedback)s”."
        )
        super().__init__(message, name=present.name, points=f"{present.points:g}", feedback=present.feedback)
        #: The editor's own changes on top of theirs, and the `seen` with which that can be saved.
        self.merged = merged
        self.seen = _seen(present)


def seen(mark: Mark) -> str:
    """What a form remembers of the mark that it was filled from, to tell the editor's changes from a colleague's."""
    return _seen(Grade.of(mark))


def add(db: Session, question: Question, author: Viewer, typed: Grade) -> Edit | None:
    """None if there is just such a mark already, as when a form is sent twice."""
    whole = marks.whole_of(question)
    if typed in map(Grade.of, whole.marks):
        return None
    _check_name(whole, typed.name)
    mark = Mark(name=typed.name, points=typed.points, feedback=typed.feedback)
    whole.all_marks.append(mark)
    db.flush()
    added = _state(question, mark)
    return edits.record(db, question, author, EditKind.ADD_MARK, mark.id, added, added)


def edit(
    db: Session,
    question: Question,
    author: Viewer,
    mark: Mark,
    typed: Grade,
    *,
    seen: str | None,
    confirmed: str | None,
) -> Edit | None:
    """None if it changes nothing. `confirmed` is the seal of the clash that was shown."""
    _check_editable(db, mark, author)
    present = Grade.of(mark)
    if typed == present:
        return None
    if seen and seen != _seen(present):
        raise Overtaken(present, _merged(_parsed(seen) or present, typed, present))
    if typed.name.casefold() != present.name.casefold():
        _check_name(mark.criterion, typed.name)
    before = _state(question, mark)
    _reword(db, author, mark, typed, confirmed)
    return edits.record(db, question, author, EditKind.EDIT_MARK, mark.id, before, _state(question, mark))


def delete(db: Session, question: Question, author: Viewer, mark: Mark) -> Edit:
    _check_editable(db, mark, author)
    additions = edits.in_force(question, EditKind.ADD_MARK).filter_by(subject_id=mark.id, author_id=author.id)
    if not db.scalar(select(additions.exists())):
        author.check_sees_everyone()
    if _is_given(db, mark):
        raise UserError(N_("This mark has been given, so it stays in the history. You can still edit it."))
    if len(mark.criterion.marks) == 1:
        raise UserError(N_("A question needs at least one mark."))
    deleted = _state(question, mark)
    _set_removed(db, question, mark, removed=True)
    return edits.record(db, question, author, EditKind.DELETE_MARK, mark.id, deleted, deleted)


def can_reverse(db: Session, author: Viewer, step: Edit, *, undone: bool) -> bool:
    """Not if it would change nothing, or reach students whom she does not see."""
    mark = db.get(Mark, step.subject_id)
    if mark is None or mark.criterion.removed or _reaches_beyond(db, mark, author):
        return False
    if step.kind == EditKind.EDIT_MARK:
        return not mark.removed
    return mark.removed != _removes(step, undone=undone)


def reverse(
    db: Session,
    question: Question,
    author: Viewer,
    step: Edit,
    *,
    undone: bool,
    seen: str | None,
    confirmed: str | None,
) -> None:
    mark = db.get_one(Mark, step.subject_id)
    if step.kind == EditKind.EDIT_MARK:
        before = _worded(question, step.before)
        after = _worded(question, step.after or step.before)
        left = after if undone else before
        wanted = before if undone else after
        present = Grade.of(mark)
        merged = _merged(left, wanted, present)
        # The two orders of merging differ just where she and a colleague changed the same field.
        if merged != _merged(left, present, wanted) and seen != _seen(present):
            raise Overtaken(present, merged)
        _reword(db, author, mark, merged, confirmed)
    elif not _removes(step, undone=undone):
        _set_removed(db, question, mark, removed=False)
    # A mark that a colleague has given since stays. The step is passed all the same, so that undo can go on.
    elif not _is_given(db, mark):
        _set_removed(db, question, mark, removed=True)
    edits.record_reversal(db, step, author, undone=undone)


def deletable(db: Session, whole: Criterion) -> set[int]:
    """The ids of the marks that no decision gives."""
    given = select(Decision.mark_id).filter_by(criterion_id=whole.id).where(~standing.is_undone())
    unused = {mark.id for mark in whole.marks}.difference(db.scalars(given.distinct()))
    return unused if len(whole.marks) > 1 else set()


def _removes(step: Edit, *, undone: bool) -> bool:
    return undone if step.kind == EditKind.ADD_MARK else not undone


def _reword(db: Session, author: Viewer, mark: Mark, new: Grade, confirmed: str | None) -> None:
    if new.points != mark.points:
        clashes.of_rewording(db, author, mark, new).with_colleagues.check(confirmed)
    marks.reword(mark, new)


def _set_removed(db: Session, question: Question, mark: Mark, *, removed: bool) -> None:
    """A removed mark does not follow the question's points, so it keeps its share of them."""
    if removed:
        mark.rescale(question.points, question.points)
    else:
        mark.points = round((mark.exact_share or 0) * question.points, 2)
    mark.removed = removed
    db.flush()


def _is_given(db: Session, mark: Mark) -> bool:
    given = select(Decision.id).filter_by(criterion_id=mark.criterion_id, mark_id=mark.id).where(~standing.is_undone())
    return db.scalar(given.limit(1)) is not None


def _check_name(whole: Criterion, name: str) -> None:
    if any(mark.name.casefold() == name.casefold() for mark in whole.marks):
        raise UserError(N_("Another mark is called “%(name)s”. Choose a name that tells them apart."), name=name)


def _check_editable(db: Session, mark: Mark, editor: Viewer) -> None:
    if not mark.criterion.is_whole:
        raise UserError(N_("This question is graded by its rubric. Change the marks there."))
    if _reaches_beyond(db, mark, editor):
        raise UserError(N_("Students outside your groups have this mark, so you cannot edit it. Add a new one."))


def _reaches_beyond(db: Session, mark: Mark, editor: Viewer) -> bool:
    """Whether students whom she does not see have the mark, or could get it by an undo or by automatic release."""
    if not editor.limited:
        return False
    decided = select(Answer.id).join(DecidedAnswer).join(Decision).where(Decision.mark_id == mark.id)
    outside = decided.where(Decision.criterion_id == mark.criterion_id, ~editor.sees(Answer.person_id))
    chosen = (AuditedAnswer.audit_id == Audit.id) & (AuditedAnswer.mark_id == mark.id)
    released_automatically = exists().where(chosen, Audit.releaser_id.is_not(None))
    return bool(db.scalar(select(outside.exists() | released_automatically)))


def _merged(base: Grade, mine: Grade, theirs: Grade) -> Grade:
    """My value for each field that I changed from `base`, and theirs for the rest."""
    return Grade._make(own if own != old else other for old, own, other in zip(base, mine, theirs, strict=True))


def _state(question: Question, mark: Mark) -> edits.State:
    return {"name": mark.name, "share": mark.points / question.points, "feedback": mark.feedback}


def _worded(question: Question, state: edits.State) -> Grade:
    """A logged state, on the scale of the question's points as they are now."""
    return Grade(state["name"], round(state["share"] * question.points, 2), state["feedback"])


def _seen(grade: Grade) -> str:
    return json.dumps([grade.name, grade.points, grade.feedback])


def _parsed(seen: str) -> Grade | None:
    with suppress(ValueError, TypeError, RecursionError):
        name, points, feedback = json.loads(seen)
        return Grade(name, points, feedback)
    return None
