"""Checking what a teacher typed for a rubric, and fitting it to the question's points."""

from dataclasses import replace
from enum import StrEnum

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.edits import Edit
from lti_tool.db.locks import lock
from lti_tool.db.rubrics import CriterionKind
from lti_tool.files.limits import MAX_ITEM_CHARS, MAX_ITEMS
from lti_tool.grading.authoring import activities, rubric_form
from lti_tool.grading.authoring.rubric_form import CriterionFields, MarkFields, RubricForm
from lti_tool.grading.marking import rubric_edits, rubrics, standing
from lti_tool.grading.marking.marks import MOST_FEEDBACK, MOST_NAME
from lti_tool.grading.marking.rubrics import CriterionDraft, Draft, MarkDraft, SectionDraft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

#: As many as there are digits to give them with.
MOST_LEVELS = 10


class Fit(StrEnum):
    """What she wants done when the items do not add up to the question's points."""

    SCALE = "scale"
    GROW = "grow"
    KEEP = "keep"


class Unfit(UserError):
    def __init__(self, earnable: float) -> None:
        super().__init__(N_("The items do not add up to the question's points."))
        self.earnable = earnable


class Faulty(UserError):
    """Something is wrong with the criterion at this position of the form."""

    def __init__(self, position: int, cause: UserError) -> None:
        super().__init__(cause.template, **cause.values)
        self.position = position


def form_of(db: Session, question: Question, locale: str) -> RubricForm:
    in_use = question.has_rubric or db.scalar(
        select(exists().where(Answer.question_id == question.id, Answer.current, standing.is_begun()))
    )
    return rubric_form.filled_from(rubrics.draft_of(question), locale, with_whole=bool(in_use))


def save(
    db: Session, question: Question, author: Viewer, form: RubricForm, *, fit: str | None, confirmed: str | None
) -> Edit | None:
    author.check_sees_everyone()
    activity = question.activity
    lock(db, activity, question)
    before = rubrics.draft_of(question)
    draft = _checked(form, before)
    earnable = round(draft.earnable, 2)
    fits = earnable in (0, question.points, round(before.earnable, 2))
    grows = not fits and fit == Fit.GROW and not activity.pulled and earnable <= forms.MOST_POINTS
    if grows or (not fits and fit == Fit.SCALE):
        draft = replace(draft, points=draft.earnable)
    elif not fits and fit != Fit.KEEP:
        raise Unfit(earnable)
    step = rubric_edits.save(db, question, author, draft, seen=form.seen, confirmed=confirmed)
    if grows:
        activities.set_points(question, earnable)
        activity.revision += 1
    return step


def _checked(form: RubricForm, before: Draft) -> Draft:
    if sum(not fields.empty for fields in form.criteria) > MAX_ITEMS:
        raise UserError(N_("A rubric has at most %(most)s items."), most=MAX_ITEMS)
    chosen = {fields.section for fields in form.criteria if not fields.empty}
    used = [position for position in range(len(form.sections)) if position in chosen]
    known = {criterion.id: criterion for criterion in before.criteria}
    criteria = []
    for position, fields in enumerate(form.criteria):
        old = known.pop(fields.id, None)
        if fields.empty or (fields.kind == CriterionKind.WHOLE and old is None):
            continue
        try:
            criterion = _criterion(fields, old)
        except UserError as error:
            raise Faulty(position, error) from None
        criteria.append(replace(criterion, section=used.index(fields.section) if fields.section in used else None))
    # With no item, the marks for the whole answer stay.
    whole = [criterion for criterion in before.criteria if criterion.kind == CriterionKind.WHOLE]
    sections = tuple(_section(form, position) for position in used)
    return Draft(before.points, tuple(criteria or whole), sections)


def _section(form: RubricForm, position: int) -> SectionDraft:
    fields = form.sections[position]
    name = forms.text(fields.name, MOST_NAME, missing=N_("Give each section a name."))
    most = forms.number(fields.most, 1, MAX_ITEMS)
    if not most.is_integer():
        raise UserError(N_("A section counts a whole number of its items."))
    return SectionDraft(name, int(most))


def _criterion(fields: CriterionFields, old: CriterionDraft | None) -> CriterionDraft:
    """`old` is what it is now, which may be longer than what can be typed, if it came from the LMS."""
    if old and (old.kind == CriterionKind.WHOLE or old.kind != fields.kind):
        return old
    longest = max(MAX_ITEM_CHARS, len(old.statement) if old else 0)
    statement = forms.text(fields.statement, longest, missing=N_("Say what the answer must have."))
    if fields.kind == CriterionKind.ITEM:
        old_lacks, old_has = old.marks if old else (None, None)
        lacks = _mark(fields.marks[0], old_lacks)
        has = _mark(fields.marks[1], old_has)
        marks = [replace(lacks, name="", points=0.0), replace(has, name="")]
    else:
        marks = _levels(fields, old)
    new = CriterionDraft(fields.kind, statement, tuple(marks))
    return replace(new, id=old.id, lms_id=old.lms_id) if old else new


def _levels(fields: CriterionFields, old: CriterionDraft | None) -> list[MarkDraft]:
    """A level with no text is left out."""
    known = {mark.id: mark for mark in old.marks} if old else {}
    levels = [_mark(level, known.pop(level.id, None)) for level in fields.marks if level.name.strip()]
    most = max(MOST_LEVELS, len(old.marks) if old else 0)
    if not 2 <= len(levels) <= most:
        raise UserError(N_("Describe from 2 to %(most)s levels."), most=most)
    if len({level.name.casefold() for level in levels}) < len(levels):
        raise UserError(N_("Two levels have the same text."))
    return levels


def _mark(fields: MarkFields, old: MarkDraft | None) -> MarkDraft:
    name = forms.text(fields.name, max(MAX_ITEM_CHARS, len(old.name) if old else 0))
    points = forms.number(fields.points, -forms.MOST_POINTS, forms.MOST_POINTS)
    feedback = forms.text(fields.feedback, MOST_FEEDBACK)
    if old is None:
        return MarkDraft(name, points, feedback)
    # The form shows rounded points, and sends those back.
    exact = old.points if points == round(old.points, 2) else points
    return replace(old, name=name, points=exact, feedback=feedback)
