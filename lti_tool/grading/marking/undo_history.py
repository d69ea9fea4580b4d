"""One undo history for each person and question: her decisions, changes to the rubric, remarks and moves."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, cast

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Standing
from lti_tool.db.edits import Edit, EditKind, EditReversal
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import (
    clashes,
    decisions,
    edits,
    group_moves,
    mark_edits,
    regrouping,
    remarks,
    rubric_edits,
    standing,
)
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError

#: A decision is named by its id, and an edit by "e" and its id. More digits would overflow the database's integers.
_NAME = re.compile(r"(e?)([0-9]{1,9})")


@dataclass(frozen=True)
class Step:
    """A step as the page describes it."""

    name: str
    #: "decision", "decisions" for several together, "clearing", or an `EditKind`.
    kind: str
    undone: bool
    mark: Mark | None = None
    #: How many answers it is about, and how many of those have its mark now, or another.
    answers: int = 0
    marked: int = 0
    otherwise: int = 0
    #: How many marks several decisions gave.
    marks: int = 0
    #: Where a decision was made.
    criterion_id: int | None = None
    scope: int = 0
    first_answer_id: int | None = None


class _Logged(NamedTuple):
    made_at: datetime
    id: int
    table: type[Decision] | type[Edit]
    undone: bool
    reversed_at: datetime | None


def name_of(step: Decision | Edit) -> str:
    return f"e{step.id}" if isinstance(step, Edit) else str(step.id)


class History:
    def __init__(self, db: Session, question: Question, author: Viewer) -> None:
        self._db = db
        self._question = question
        self._author = author

    def next_steps(self) -> tuple[Step | None, Step | None]:
        """What undo and redo would act on. A step that can no longer be taken back is passed over."""
        log = self._log()
        in_force = [row for row in log if not row.undone]
        undo = self._first_reversible(reversed(in_force), undone=True)
        # Redo walks back up the run of undone steps, but not to those that a newer step has left behind.
        since_undo = [row for row in log if undo is None or row.made_at > undo.created_at]
        waiting = [row for row in since_undo if row.undone and row.reversed_at and row.reversed_at > log[-1].made_at]
        redo = self._first_reversible(waiting, undone=False)
        undo_step = self._describe(undo) if undo else None
        redo_step = self._describe(redo) if redo else None
        return undo_step, redo_step

    def ends_with(self, name: str) -> bool:
        """Whether this is the step that undo would act on. An empty name says that there is none."""
        undo, _ = self.next_steps()
        return name == (undo.name if undo else "")

    def described(self, name: str) -> Step | None:
        step = self._find(name)
        return self._describe(step) if step else None

    def reverse(self, name: str, *, undone: bool, confirmed: str | None = None, seen: str | None = None) -> None:
        """Undo or redo one of her own steps, under the question's lock. Naming it makes a second request harmless."""
        db = self._db
        question = self._question
        author = self._author
        step = self._find(name)
        if step is None:
            raise UserError(N_("You made no such decision."))
        if self._is_undone(step) == undone:
            return
        if not self._can_reverse(step, undone=undone):
            raise UserError(N_("That step has been overtaken, or reaches students whom you do not see, so it stays."))
        if isinstance(step, Decision):
            together = self._together(step)
            clash = clashes.of_reversing(db, author, together, undone=undone)
            # What becomes of her own grades is named on the control that she pressed.
            clash.with_colleagues.check(confirmed)
            decisions.set_undone(db, author, together, undone=undone, confirmed=clash.seal)
        elif step.kind == EditKind.MOVE:
            group_moves.reverse(db, question, author, step, undone=undone)
        elif step.kind == EditKind.REGROUP:
            regrouping.reverse(db, question, author, step, undone=undone, confirmed=confirmed)
        elif step.kind == EditKind.RUBRIC:
            rubric_edits.reverse(db, question, author, step, undone=undone, confirmed=confirmed)
        elif step.kind == EditKind.REMARK:
            remarks.reverse(db, author, step, undone=undone)
        else:
            mark_edits.reverse(db, question, author, step, undone=undone, seen=seen, confirmed=confirmed)

    def _log(self) -> list[_Logged]:
        """Her steps, oldest first."""
        hers = {"question_id": self._question.id, "author_id": self._author.id}
        reversed_at = select(func.max(Reversal.created_at)).where(Reversal.decision_id == Decision.id)
        decided = select(Decision.created_at, Decision.id, standing.is_undone(), reversed_at.scalar_subquery())
        reversed_at = select(func.max(EditReversal.created_at)).where(EditReversal.edit_id == Edit.id)
        edited = select(Edit.created_at, Edit.id, edits.is_undone(), reversed_at.scalar_subquery())
        log = []
        for made_at, id_, undone, at in self._db.execute(decided.filter_by(**hers, automatic=False, step_id=None)):
            log.append(_Logged(made_at, id_, Decision, undone, at))
        for made_at, id_, undone, at in self._db.execute(edited.filter_by(**hers)):
            log.append(_Logged(made_at, id_, Edit, undone, at))
        return sorted(log, key=lambda row: (row.made_at, row.id))

    def _first_reversible(self, rows: Iterable[_Logged], *, undone: bool) -> Decision | Edit | None:
        steps = (self._get(row.table, row.id) for row in rows)
        return next((step for step in steps if step and self._can_reverse(step, undone=undone)), None)

    def _can_reverse(self, step: Decision | Edit, *, undone: bool) -> bool:
        db = self._db
        question = self._question
        author = self._author
        if isinstance(step, Decision):
            return decisions.obstacle(db, author, self._together(step), undone=undone) is None
        if step.kind == EditKind.RUBRIC:
            return rubric_edits.can_reverse(question, author, step, undone=undone)
        if step.kind == EditKind.REMARK:
            return remarks.can_reverse(db, author, step, undone=undone)
        if step.kind == EditKind.MOVE:
            return not author.limited and bool(group_moves.still_placed_by(db, question, step))
        if step.kind == EditKind.REGROUP:
            return not author.limited and regrouping.can_reverse(db, question, step, undone=undone)
        return mark_edits.can_reverse(db, author, step, undone=undone)

    def _together(self, decision: Decision) -> list[int]:
        """The ids of the decisions in its step."""
        first_id = decision.step_id or decision.id
        return [first_id, *self._db.scalars(select(Decision.id).filter_by(step_id=first_id))]

    def _find(self, name: str) -> Decision | Edit | None:
        match = _NAME.fullmatch(name)
        if match is None:
            return None
        is_edit, step_id = match.groups()
        return self._get(Edit if is_edit else Decision, int(step_id))

    def _get(self, table: type[Decision] | type[Edit], step_id: int) -> Decision | Edit | None:
        hers = select(table).filter_by(id=step_id, question_id=self._question.id, author_id=self._author.id)
        return cast(Decision | Edit | None, self._db.scalar(hers))

    def _is_undone(self, step: Decision | Edit) -> bool:
        if isinstance(step, Decision):
            return bool(self._db.scalar(select(standing.is_undone()).where(Decision.id == step.id)))
        return bool(self._db.scalar(select(edits.is_undone()).where(Edit.id == step.id)))

    def _describe(self, step: Decision | Edit) -> Step:
        kind = "decision" if isinstance(step, Decision) else step.kind
        plain = Step(name_of(step), kind, self._is_undone(step))
        if isinstance(step, Decision):
            return self._with_grades(plain, step)
        if step.kind == EditKind.MOVE:
            return replace(plain, answers=len(group_moves.still_placed_by(self._db, self._question, step)))
        if step.kind == EditKind.REMARK:
            return replace(plain, first_answer_id=remarks.answer_of(self._db, step))
        if step.kind in (EditKind.REGROUP, EditKind.RUBRIC):
            return plain
        return replace(plain, mark=self._db.get(Mark, step.subject_id))

    def _with_grades(self, plain: Step, decision: Decision) -> Step:
        together = self._together(decision)
        with_its_mark = func.count().filter(Standing.mark_id == Decision.mark_id)
        with_another = func.count().filter(Standing.mark_id != Decision.mark_id)
        its_standing = (Standing.answer_id == Answer.id) & (Standing.criterion_id == Decision.criterion_id)
        counts = (
            select(func.count(Answer.id.distinct()), func.count(), with_its_mark, with_another, func.min(Answer.id))
            .join_from(Decision, DecidedAnswer)
            .join(Answer, Answer.id == DecidedAnswer.answer_id)
            .outerjoin(Standing, its_standing)
            .where(Decision.id.in_(together), Answer.current, self._author.sees(Answer.person_id))
        )
        answers, marks, marked, otherwise, first_answer_id = self._db.execute(counts).one()
        step = replace(plain, answers=answers, scope=decision.scope, first_answer_id=first_answer_id)
        if len(together) > 1:
            return replace(step, kind="decisions", marks=marks)
        if decision.mark_id is None:
            return replace(step, kind="clearing", criterion_id=decision.criterion_id)
        mark = self._db.get(Mark, decision.mark_id)
        return replace(step, mark=mark, marked=marked, otherwise=otherwise, criterion_id=decision.criterion_id)
