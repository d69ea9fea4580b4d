"""A rubric as its editor holds it: all text, and perhaps not yet valid."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from lti_tool.db.rubrics import CriterionKind
from lti_tool.grading.authoring import item_lists
from lti_tool.grading.marking.rubrics import CriterionDraft, Draft
from lti_tool.translations import number

_Optional = Annotated[int | None, BeforeValidator(lambda value: None if value == "" else value)]


class MarkFields(BaseModel):
    id: _Optional = None
    name: str = ""
    points: str = "0"
    feedback: str = ""


class CriterionFields(BaseModel):
    """The marks for the whole answer have no fields here: they are edited where they are given."""

    id: _Optional = None
    kind: CriterionKind
    statement: str = ""
    section: _Optional = None
    marks: list[MarkFields] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_its_marks(self) -> Self:
        if self.kind == CriterionKind.ITEM and len(self.marks) != 2:
            raise ValueError("An item has two marks.")
        return self

    @property
    def empty(self) -> bool:
        """A row that was added and never filled in."""
        typed = self.statement + "".join(mark.name + mark.feedback for mark in self.marks)
        return self.id is None and not typed.strip()


class SectionFields(BaseModel):
    name: str = ""
    most: str = "1"


class RubricForm(BaseModel):
    #: The seal of the rubric that it was filled from.
    seen: str
    criteria: list[CriterionFields] = Field(default_factory=list)
    sections: list[SectionFields] = Field(default_factory=list)

    def add_items(self, items: Iterable[tuple[str, str]]) -> None:
        """From statements and points. One that is there already stays as it is."""
        present = {criterion.statement.strip().casefold() for criterion in self.criteria}
        for statement, points in items:
            if not statement or statement.casefold() not in present:
                present.add(statement.casefold())
                marks = [MarkFields(), MarkFields(points=points)]
                self.criteria.append(CriterionFields(kind=CriterionKind.ITEM, statement=statement, marks=marks))

    def change(self, action: str, at: int) -> int | None:
        """Do what a button of the editor asks. Returns the position of the criterion that she goes on with."""
        criteria = self.criteria
        if action == "add-item":
            self.add_items([("", item_lists.USUAL_POINTS)])
            return len(criteria) - 1
        if action == "add-levels":
            levels = [MarkFields(points=str(points)) for points in range(3)]
            criteria.append(CriterionFields(kind=CriterionKind.LEVELS, marks=levels))
            return len(criteria) - 1
        if action == "add-section":
            self.sections.append(SectionFields())
        return self._change_criterion(action, at) if 0 <= at < len(criteria) else None

    def _change_criterion(self, action: str, at: int) -> int | None:
        criteria = self.criteria
        if action == "add-level" and criteria[at].kind == CriterionKind.LEVELS:
            criteria[at].marks.append(MarkFields(points=""))
            return at
        if action == "remove":
            del criteria[at]
            return min(at, len(criteria) - 1) if criteria else None
        if action in ("up", "down"):
            to = max(0, at - 1) if action == "up" else min(len(criteria) - 1, at + 1)
            criteria.insert(to, criteria.pop(at))
            return to
        return None


def filled_from(draft: Draft, locale: str, *, with_whole: bool) -> RubricForm:
    """Marks for the whole answer that are left out of the form give way to its first item."""
    shown = [criterion for criterion in draft.criteria if with_whole or criterion.kind != CriterionKind.WHOLE]
    return RubricForm(
        seen=draft.seal,
        criteria=[_fields(criterion, locale) for criterion in shown],
        sections=[SectionFields(name=section.name, most=str(section.most)) for section in draft.sections],
    )


def _fields(criterion: CriterionDraft, locale: str) -> CriterionFields:
    marks = [
        MarkFields(id=mark.id, name=mark.name, points=number(round(mark.points, 2), locale), feedback=mark.feedback)
        for mark in criterion.marks
    ]
    return CriterionFields(
        id=criterion.id, kind=criterion.kind, statement=criterion.statement, section=criterion.section, marks=marks
    )
