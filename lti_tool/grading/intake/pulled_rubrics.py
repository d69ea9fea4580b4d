"""Making an LMS's rubric a question's criteria, or its scale the question's marks, and following its changes.

Drafts here are in the LMS's own figures. Marks keep their feedback and their decisions wherever they are recognised.
"""

from dataclasses import replace
from textwrap import shorten

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.edits import Edit
from lti_tool.db.locks import lock
from lti_tool.db.rubrics import Criterion, CriterionKind, Mark
from lti_tool.files.limits import MAX_ITEM_CHARS
from lti_tool.grading.marking import marks, rubric_edits, rubrics, standing
from lti_tool.grading.marking.rubrics import CriterionDraft, Draft, MarkDraft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources import pulled_sources
from lti_tool.lms.rubrics import Level, Row, Rubric
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from lti_tool.translations import catalogue, number


def start(db: Session, question: Question, rubric: Rubric) -> None:
    """For a question that has just been added."""
    rubrics.apply(db, question, _exactly(question, rubric))


def follow(db: Session, question: Question, before: Rubric | None, rubric: Rubric) -> None:
    """A rubric that arrives late replaces nothing that a teacher has done here. The Release page offers that."""
    if before and before.scale == rubric.scale and (rubric.scale or _has_a_row(question, before)):
        if question.whole or not rubric.scale:
            rubrics.apply(db, question, _changed(question, before, rubric))
    elif _is_unused(db, question):
        start(db, question, rubric)
    elif rubric.scale and question.whole and rubric.is_strict:
        rubrics.apply(db, question, _changed(question, replace(rubric, rows=()), rubric))


def adopt(db: Session, activity: Activity, author: Viewer, confirmed: str | None) -> Edit | None:
    """Make the rubric the LMS's, as a step that can be undone. Raises `Unconfirmed` if that changes grades."""
    graded_by = pulled_sources.lms_rubric(db, activity)
    if graded_by is None:
        raise UserError(N_("The LMS has no rubric for this activity."))
    question, rubric = graded_by
    lock(db, question)
    seen = rubrics.draft_of(question).seal
    return rubric_edits.save(db, question, author, _exactly(question, rubric), seen=seen, confirmed=confirmed)


def _has_a_row(question: Question, rubric: Rubric) -> bool:
    return any(criterion.lms_id == row.id for criterion in question.criteria for row in rubric.rows)


def _is_unused(db: Session, question: Question) -> bool:
    begun = db.scalar(select(exists().where(Answer.question_id == question.id, standing.is_begun())))
    return not begun and not marks.touched(db, question)


def _exactly(question: Question, rubric: Rubric) -> Draft:
    """The LMS's rows and nothing else, with those of her own marks that the LMS would take."""
    criteria = []
    for row in rubric.rows:
        criterion = _RowDraft(question, rubric, row, row, rubric.points).draft()
        taken = tuple(mark for mark in criterion.marks if mark.lms_id or _is_worth_keeping(mark, row, rubric))
        criteria.append(replace(criterion, marks=taken))
    return Draft(rubric.points, tuple(criteria))


def _is_worth_keeping(mark: MarkDraft, row: Row, rubric: Rubric) -> bool:
    """A scale's steps take the place of Correct and Incorrect."""
    return row.takes(mark.points) and (bool(mark.feedback) or not rubric.scale)


def _changed(question: Question, before: Rubric, rubric: Rubric) -> Draft:
    """Rows that the LMS left alone stay as she has them, and so do her own criteria."""
    out_of = rubric.points if rubric.scale or not before.rows else before.points
    own = rubrics.draft_of(question).scaled_to(out_of)
    old_rows = {row.id: row for row in before.rows}
    criteria = []
    for row in rubric.rows:
        if old_rows.get(row.id) == row:
            criteria += [criterion for criterion in own.criteria if criterion.lms_id == row.id]
        else:
            criteria.append(_RowDraft(question, rubric, row, old_rows.get(row.id), out_of).draft())
    taken = {criterion.id for criterion in criteria}
    criteria += [one for one in own.criteria if one.id not in taken and one.lms_id not in old_rows]
    return Draft(rubric.points, tuple(criteria), own.sections)


class _RowDraft:
    """One row as a criterion. Her wording of it stays, unless the LMS's is no longer that of `before`."""

    def __init__(self, question: Question, rubric: Rubric, row: Row, before: Row | None, out_of: float) -> None:
        """`out_of` is what her own marks are shares of."""
        self._question = question
        self._rubric = rubric
        self._row = row
        self._before = before
        self._out_of = out_of
        self._language = question.activity.course.language
        self._known = self._criterion()

    def draft(self) -> CriterionDraft:
        row = self._row
        known = self._known
        # The first mark has the first key, and on a scale the best is the one most often given.
        levels = sorted(row.levels, key=lambda level: level.points, reverse=self._rubric.scale)
        drafts = [self._level(level) for level in levels]
        recognised = {draft.id for draft in drafts}
        drafts += [
            self._own(mark) for mark in (known.marks if known else ()) if not mark.lms_id and mark.id not in recognised
        ]
        kind = CriterionKind.WHOLE if self._rubric.scale else CriterionKind.LEVELS
        same_title = self._before is not None and self._before.title == row.title
        statement = known.statement if known and same_title else _text(row.title, MAX_ITEM_CHARS)
        return CriterionDraft(kind, statement, tuple(drafts), id=known.id if known else None, lms_id=row.id)

    def _criterion(self) -> Criterion | None:
        """By its id, or by its title where the rubric was copied or made anew."""
        every = self._question.all_criteria
        if self._rubric.scale:
            return self._question.whole or next((one for one in reversed(every) if one.is_whole), None)
        with_levels = [one for one in every if one.kind == CriterionKind.LEVELS]
        by_id = [one for one in with_levels if one.lms_id == self._row.id]
        rows = self._rubric.rows
        title = _text(self._row.title, MAX_ITEM_CHARS)
        if by_id or sum(row.title == self._row.title for row in rows) > 1:
            return min(by_id, key=lambda one: one.removed, default=None)
        unclaimed = (one for one in with_levels if not one.removed and all(one.lms_id != row.id for row in rows))
        return next((one for one in unclaimed if one.statement == title), None)

    def _level(self, level: Level) -> MarkDraft:
        name = self._name(level)
        mark = self._mark(level, name)
        if mark is None:
            return MarkDraft(name, level.points, lms_id=level.id)
        as_before = self._before and any((old.id, old.name) == (level.id, level.name) for old in self._before.levels)
        return MarkDraft(mark.name if as_before else name, level.points, mark.feedback or "", mark.id, level.id)

    def _mark(self, level: Level, name: str) -> Mark | None:
        if self._known is None:
            return None
        levels = self._row.levels
        by_id = [mark for mark in self._known.all_marks if mark.lms_id == level.id]
        if by_id or sum(self._name(one) == name for one in levels) > 1:
            return min(by_id, key=lambda mark: mark.removed, default=None)
        unclaimed = (mark for mark in self._known.marks if all(mark.lms_id != one.id for one in levels))
        return next((mark for mark in unclaimed if mark.name == name), None)

    def _own(self, mark: Mark) -> MarkDraft:
        """It keeps its share of the row."""
        points = mark.share_of(self._question.points) * self._out_of
        if self._before and self._before.points and not self._rubric.scale:
            points *= self._row.points / self._before.points
        return MarkDraft(mark.name, points, mark.feedback or "", mark.id)

    def _name(self, level: Level) -> str:
        gettext = catalogue(self._language).gettext
        if not level.name.strip():
            return gettext("Points: %(points)s") % {"points": number(level.points, self._language)}
        if self._rubric.scale:
            return _text(gettext(level.name), marks.MOST_NAME)
        return _text(level.name, MAX_ITEM_CHARS)


def _text(given: str, longest: int) -> str:
    return shorten(forms.plain(given), longest, placeholder="…")
