"""One answer on every criterion at once, and confirming all its marks as one step."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Decision, Scope
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import decisions, grades, remarks
from lti_tool.grading.marking.entries import Entry, read_entries
from lti_tool.grading.marking.groups import CHANGED
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import UserError
from nlp.rubrics.types import Span


@dataclass(frozen=True)
class Line:
    """The answer on one criterion, and all who wrote the same."""

    criterion: Criterion
    own: Entry
    same: list[Entry]

    @property
    def mark_id(self) -> int | None:
        """The mark that it has, or else the suggested one."""
        return self.own.mark_id or self.own.suggested_mark_id

    @property
    def is_lacking(self) -> bool:
        is_settled = self.own.mark_id or self.own.sure
        return bool(is_settled) and self.mark_id == self.criterion.ladder[0].id


@dataclass(frozen=True)
class AnswerSheet:
    lines: list[Line]
    marking: grades.Marking
    #: None while a criterion is undecided.
    points: float | None
    #: Whether it stands for all who wrote the same, or for one student.
    shared: bool

    @property
    def answer(self) -> Entry:
        return self.lines[0].own

    @property
    def students(self) -> int:
        return len(self.lines[0].same) if self.shared else 1

    @property
    def passages(self) -> dict[int, Span | None]:
        """By the number of each line. Where the answer surely lacks an item, nothing shows it."""
        return {number: line.own.passage for number, line in enumerate(self.lines, 1) if not line.is_lacking}

    @property
    def members(self) -> str:
        return fingerprint((self.answer.id, self.students, [line.criterion.id for line in self.lines]))

    @property
    def target(self) -> str:
        """Its key, and the seal of the criteria and of the marks that stand."""
        shown = []
        for line in self.lines:
            given = [(entry.id, entry.mark_id) for entry in (line.same if self.shared else [line.own])]
            shown.append((line.criterion.id, line.criterion.statement, given))
        return f"a{self.answer.id}:{fingerprint(shown)}"

    @property
    def remark_seal(self) -> str:
        return remarks.seal(self.marking.adjustment, self.marking.comment)


def of(db: Session, question: Question, viewer: Viewer, answer_id: int, *, shared: bool) -> AnswerSheet | None:
    """None unless it is a current answer to the question, which she may see."""
    current = (Answer.question_id == question.id) & Answer.current
    wording = db.scalar(select(Answer.wording).where(current, Answer.id == answer_id))
    lines = []
    for criterion in question.criteria:
        same = read_entries(db, viewer, criterion, current, Answer.wording == wording)
        own = next((entry for entry in same if entry.id == answer_id), None)
        if own is None:
            return None
        lines.append(Line(criterion, own, same))
    marking = grades.markings(db, Answer.id == answer_id).get(answer_id, grades.Marking())
    scheme = grades.Scheme(question)
    return AnswerSheet(lines, marking, scheme.points(marking) if scheme.is_complete(marking) else None, shared)


def confirm(
    db: Session,
    question: Question,
    author: Viewer,
    sheet: AnswerSheet,
    chosen: Mapping[Criterion, Mark],
    *,
    target: str,
    confirmed: str | None,
) -> Decision | None:
    """Under the question's lock. `target` is the sheet's as the page showed it. A second request changes nothing."""
    reached = {}
    for line in sheet.lines:
        if line.criterion in chosen and (entries := _reached(sheet, line, chosen[line.criterion])):
            reached[chosen[line.criterion]] = entries
    if not reached:
        return None
    if target != sheet.target:
        raise UserError(CHANGED)
    singled_out = any(entry.scope == Scope.ANSWER for entries in reached.values() for entry in entries)
    one_of_several = not sheet.shared and len(sheet.lines[0].same) > 1
    scope = Scope.ANSWER if singled_out or one_of_several else Scope.WORDING
    gifts = [(mark, [entry.id for entry in entries]) for mark, entries in reached.items()]
    clash = decisions.clash_of(db, author, scope, gifts)
    # Her own marks were on the sheet.
    clash.with_colleagues.check(confirmed)
    return decisions.give_together(db, question, author, scope, gifts, confirmed=clash.seal)


def _reached(sheet: AnswerSheet, line: Line, mark: Mark) -> list[Entry]:
    """A twin with another mark than the sheet shows keeps it. A colleague's mark that she leaves stays theirs."""
    candidates = line.same if sheet.shared else [line.own]
    as_shown = [entry for entry in candidates if entry.mark_id in (None, line.own.mark_id)]
    return [entry for entry in as_shown if entry.mark_id != mark.id or not entry.by_a_teacher]
