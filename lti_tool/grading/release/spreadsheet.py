"""The teacher's spreadsheet of results."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.rubrics import Mark
from lti_tool.files.output.xlsx_output import Cell, xlsx_bytes
from lti_tool.grading.marking import grades
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import parts, previews
from lti_tool.grading.release.feedback import Phrasing
from lti_tool.translations import catalogue, number

#: A heading, and a width in characters.
_Column = tuple[str, int]


def results_file(db: Session, activity: Activity, staff: Viewer, language: str) -> bytes:
    """A row for each student who answered. The total is empty until a release could send it."""
    gettext = catalogue(language).gettext
    seen = Answer.current & Answer.question_id.in_(activity.question_ids) & staff.sees(Answer.person_id)
    answers = db.execute(select(Answer.id, Answer.person_id, Answer.question_id, Answer.text).where(seen)).all()
    markings = grades.markings(db, seen)
    blocks = {question.id: _Block(question, language) for question in activity.questions}
    given: defaultdict[int, dict[int, list[Cell]]] = defaultdict(dict)
    for answer_id, person_id, question_id, text in answers:
        given[person_id][question_id] = blocks[question_id].cells(text, markings.get(answer_id, grades.Marking()))
    columns = [(gettext("Student"), 26), (gettext("Email"), 26), (gettext("Total"), 9), (gettext("Out of"), 9)]
    for block in blocks.values():
        columns += block.columns
    return xlsx_bytes(columns, _rows(db, activity, staff, blocks, given))


class _Block:
    """One question's columns: the answer, one for each criterion, and what they come to."""

    def __init__(self, question: Question, language: str) -> None:
        self._question = question
        self._scheme = grades.Scheme(question)
        self._phrasing = Phrasing(question.activity.course.language)
        self.columns = _columns(question, language)

    def cells(self, text: str, marking: grades.Marking) -> list[Cell]:
        marks = {mark.criterion: mark for mark in self._scheme.marks(marking)}
        decided = [_cell(marks[criterion]) if criterion in marks else "" for criterion in self._question.criteria]
        part = parts.part_of(self._question, self._scheme, marking)
        complete = self._scheme.is_complete(marking)
        outcome: list[Cell] = [part.points, self._phrasing.body(part)] if complete else ["", ""]
        return [text, *decided, *outcome, part.adjustment or "", part.comment]


def _columns(question: Question, language: str) -> list[_Column]:
    gettext = catalogue(language).gettext
    columns = [(gettext("answer"), 50)]
    for criterion in question.criteria:
        worth = f" [{number(criterion.has.points, language)}]" if criterion.is_item else ""
        columns.append((gettext("mark") if criterion.is_whole else criterion.statement + worth, 20))
    columns += [(gettext("points"), 18), (gettext("feedback"), 30)]
    columns += [(gettext("adjustment"), 12), (gettext("comment"), 30)]
    name = gettext("Question %(number)s") % {"number": question.position + 1}
    return [(f"{name}: {heading}", width) for heading, width in columns]


def _cell(mark: Mark) -> Cell:
    """An item is 1 or 0, so that its column's mean is the share of the class that has it."""
    return int(mark is mark.criterion.has) if mark.criterion.is_item else mark.name


def _rows(
    db: Session, activity: Activity, staff: Viewer, blocks: dict[int, _Block], given: dict[int, dict[int, list[Cell]]]
) -> Iterator[list[Cell]]:
    totals = previews.preview(db, activity, staff).complete
    everyone = db.scalars(select(Person).filter_by(course_id=activity.course_id))
    people = [person for person in everyone if person.id in given]
    # Sorted by the shown name, since any other order could give away an anonymous student.
    for person in sorted(people, key=lambda person: activity.name_of(person).casefold()):
        total = totals.get(person.id)
        row: list[Cell] = [activity.name_of(person), "" if activity.anonymous else person.email]
        row += [total.points, total.maximum] if total else ["", ""]
        for question_id, block in blocks.items():
            row += given[person.id].get(question_id, [""] * len(block.columns))
        yield row
