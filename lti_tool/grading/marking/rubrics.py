"""A rubric as plain values, which can be copied, logged and compared, and making a question's rubric just that."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.rubrics import Criterion, CriterionKind, Mark, Section
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import reanalysis, standing, suggested
from lti_tool.translations import catalogue

#: Shares that agree to so many decimals are the same.
_DECIMALS = 9


@dataclass(frozen=True)
class MarkDraft:
    name: str
    #: Out of the draft's points, and not rounded.
    points: float
    feedback: str = ""
    id: int | None = None
    lms_id: str | None = None


@dataclass(frozen=True)
class CriterionDraft:
    kind: CriterionKind
    statement: str
    #: An item's are "lacks it" and "has it", in that order.
    marks: tuple[MarkDraft, ...]
    #: A position in the draft's sections.
    section: int | None = None
    #: With an id it is that criterion, and keeps its decisions.
    id: int | None = None
    lms_id: str | None = None


@dataclass(frozen=True)
class SectionDraft:
    name: str
    most: int


@dataclass(frozen=True)
class Draft:
    #: What the marks are out of. They are scaled from that to the question's points.
    points: float
    criteria: tuple[CriterionDraft, ...]
    sections: tuple[SectionDraft, ...] = ()

    @property
    def earnable(self) -> float:
        """The best mark of every criterion, within the sections' caps."""
        total = 0.0
        for section in (None, *range(len(self.sections))):
            members = [criterion for criterion in self.criteria if criterion.section == section]
            best = [max(0, *(mark.points for mark in criterion.marks)) for criterion in members]
            most = None if section is None else self.sections[section].most
            total += sum(sorted(best, reverse=True)[:most])
        return total

    @property
    def seal(self) -> str:
        """The same for drafts that differ only in scale."""
        return fingerprint((self.scaled_to(1).criteria, self.sections))

    def scaled_to(self, points: float) -> "Draft":
        """The same shares of other points."""
        factor = points / self.points
        criteria = []
        for criterion in self.criteria:
            marks = tuple(replace(mark, points=round(mark.points * factor, _DECIMALS)) for mark in criterion.marks)
            criteria.append(replace(criterion, marks=marks))
        return replace(self, points=points, criteria=tuple(criteria))

    def copied(self) -> "Draft":
        """For another question: with none of this one's rows, and none of its LMS's."""
        criteria = []
        for criterion in self.criteria:
            marks = tuple(replace(mark, id=None, lms_id=None) for mark in criterion.marks)
            criteria.append(replace(criterion, marks=marks, id=None, lms_id=None))
        return replace(self, criteria=tuple(criteria))


def item(statement: str, points: float, if_had: str = "", if_lacked: str = "") -> CriterionDraft:
    return CriterionDraft(CriterionKind.ITEM, statement, (MarkDraft("", 0.0, if_lacked), MarkDraft("", points, if_had)))


def first_criteria(points: float, language: str) -> list[Criterion]:
    """The plainest rubric, for a new question."""
    gettext = catalogue(language).gettext
    marks = [Mark(name=gettext("Correct"), points=points), Mark(name=gettext("Incorrect"), points=0)]
    return [Criterion(position=0, kind=CriterionKind.WHOLE, statement="", all_marks=marks)]


def draft_of(question: Question) -> Draft:
    criteria = tuple(criterion_draft(question, criterion) for criterion in question.criteria)
    sections = tuple(SectionDraft(section.name, section.most) for section in question.sections)
    return Draft(question.points, criteria, sections)


def criterion_draft(question: Question, criterion: Criterion) -> CriterionDraft:
    marks = []
    for mark in criterion.marks:
        points = mark.share_of(question.points) * question.points
        marks.append(MarkDraft(mark.name, points, mark.feedback or "", mark.id, mark.lms_id))
    section = question.sections.index(criterion.section) if criterion.section else None
    kind = CriterionKind(criterion.kind)
    return CriterionDraft(kind, criterion.statement, tuple(marks), section, criterion.id, criterion.lms_id)


def apply(db: Session, question: Question, draft: Draft) -> None:
    """Whatever the draft leaves out is removed, and keeps its decisions for the day that it returns.

    The caller holds the question's lock, and has seen to it that whoever loses a grade by this is told.
    """
    statements = _statements(question)
    deleted = _deleted_marks(question)
    _apply_sections(question, draft)
    known = {criterion.id: criterion for criterion in question.all_criteria}
    for criterion in question.all_criteria:
        criterion.removed = True
        criterion.section = None
    for position, wanted in enumerate(draft.criteria or _last_whole(question)):
        criterion = known.get(wanted.id or 0) or _new_criterion(question, wanted)
        criterion.removed = False
        criterion.position = position
        criterion.statement = wanted.statement
        criterion.lms_id = wanted.lms_id
        criterion.section = None if wanted.section is None else question.sections[wanted.section]
        _apply_marks(criterion, wanted, draft.points if draft.criteria else question.points, question.points)
    db.flush()
    if _deleted_marks(question) != deleted:
        standing.settle(db, select(Answer.id).filter_by(question_id=question.id))
    if _statements(question) != statements and reanalysis.has_answers(db, question):
        reanalysis.request(db, question.id)


def _last_whole(question: Question) -> tuple[CriterionDraft]:
    """With no criterion left, a question is graded as a whole again. Each begins that way, so there is one."""
    wholes = [criterion for criterion in question.all_criteria if criterion.is_whole]
    return (criterion_draft(question, wholes[-1]),)


def _new_criterion(question: Question, wanted: CriterionDraft) -> Criterion:
    criterion = Criterion(kind=wanted.kind, position=0, statement=wanted.statement)
    question.all_criteria.append(criterion)
    return criterion


def _apply_sections(question: Question, draft: Draft) -> None:
    sections = []
    for wanted, section in zip_longest(draft.sections, question.sections):
        if wanted:
            section = section or Section()
            section.name = wanted.name
            section.most = wanted.most
            sections.append(section)
    question.sections = sections


def _apply_marks(criterion: Criterion, wanted: CriterionDraft, out_of: float, question_points: float) -> None:
    left_out = {mark.id: mark for mark in criterion.all_marks}
    for draft in wanted.marks:
        mark = left_out.pop(draft.id or 0, None)
        if mark is None:
            mark = Mark()
            criterion.all_marks.append(mark)
        mark.name = draft.name
        mark.feedback = draft.feedback
        mark.lms_id = draft.lms_id
        mark.removed = False
        mark.set_share(draft.points / out_of, question_points)
    for mark in left_out.values():
        mark.removed = True


def _deleted_marks(question: Question) -> set[int]:
    return {mark.id for criterion in question.all_criteria for mark in criterion.all_marks if mark.removed}


def _statements(question: Question) -> dict[int, str]:
    """What the engine reads of each criterion."""
    return {criterion.id: suggested.statements(criterion) for criterion in question.criteria}
