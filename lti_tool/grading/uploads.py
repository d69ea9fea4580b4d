"""Answers from a file: matched to the roster and the questions, previewed, then stored."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer, Upload
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.files import read_answers
from lti_tool.grading import activities, answers, decisions, forms, marks, tasks
from lti_tool.grading.roster import Directory
from lti_tool.messages import N_, UserError
from nlp.wording import wording_of

#: An upload that nobody confirms is dropped after this long.
LIFETIME = timedelta(days=1)


@dataclass(frozen=True)
class Unmatched:
    line: int
    student: str
    #: A message template without values.
    reason: str


@dataclass
class Section:
    """The rows of one question in the file."""

    prompt: str
    #: The activity's question with the same text, or its only question if the file has only one too.
    match: Question | None = None
    #: The row of each matched student, by person id.
    rows: dict[int, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Matching:
    sections: list[Section]
    unmatched: list[Unmatched]


def receive(db: Session, activity: Activity, data: bytes, filename: str) -> Upload:
    """Read the file, and fetch the roster that it will be matched to."""
    rows = read_answers(data, filename).rows
    if not any(row.student for row in rows):
        raise UserError(N_("The file needs a “student” column, with each student's email address or LMS id."))
    fields = ("line", "question", "student", "answer", "key", "score")
    upload = Upload(
        activity_id=activity.id,
        filename=forms.text(filename[-255:], 255),
        rows=[{name: getattr(row, name) for name in fields} for row in rows],
    )
    db.add(upload)
    tasks.request(db, tasks.Kind.ROSTER, activity.course_id)
    return upload


def match(db: Session, activity: Activity, upload: Upload) -> Matching:
    directory, unmatched = Directory(db, activity.course), []
    by_prompt: dict[str, defaultdict[int, list[dict[str, Any]]]] = {}
    for row in upload.rows:
        students, people = by_prompt.setdefault(row["question"], defaultdict(list)), directory.find(row["student"])
        if len(people) == 1:
            students[min(people)].append(row)
        else:
            reason = N_("Several students have this address or id.") if people else N_("Not a student of this course.")
            unmatched.append(Unmatched(row["line"], row["student"], reason))

    sections = []
    for prompt, students in by_prompt.items():
        same = [question for question in activity.questions if wording_of(question.prompt) == wording_of(prompt)]
        if not prompt and len(by_prompt) == 1:
            same = activity.questions
        sections.append(section := Section(prompt, same[0] if len(same) == 1 else None))
        for person_id, rows in students.items():
            if len({(row["answer"], row["score"]) for row in rows}) == 1:
                section.rows[person_id] = rows[0]
            else:
                reason = N_("This student has different rows for the same question.")
                unmatched += [Unmatched(row["line"], row["student"], reason) for row in rows]
    return Matching(sections, sorted(unmatched, key=lambda row: row.line))


def confirm(db: Session, activity: Activity, upload: Upload, author: Person, choices: Mapping[int, int]) -> None:
    """Store the matched rows. `choices` gives the question id for the position of each section to take."""
    questions = {question.id: question for question in activity.questions}
    if not choices or not set(choices.values()) <= set(questions):
        raise UserError(N_("Choose which question the answers belong to."))
    if len(set(choices.values())) < len(choices):
        raise UserError(N_("Two of the file's questions cannot go to the same question."))
    for position, section in enumerate(match(db, activity, upload).sections):
        if position in choices:
            question = questions[choices[position]]
            texts = {person_id: forms.plain(row["answer"]) for person_id, row in section.rows.items()}
            answers.store(db, question, texts)
            _take_key(db, question, section)
            _take_scores(db, question, author, section)
    db.delete(upload)


def forget_expired(db: Session) -> None:
    db.execute(delete(Upload).where(Upload.created_at < now() - LIFETIME))


def _take_key(db: Session, question: Question, section: Section) -> None:
    entries = [entry for row in section.rows.values() for entry in row["key"]]
    if entries and not question.key:
        question.key = activities.key_of("\n".join(dict.fromkeys(entries)))
        tasks.request(db, tasks.Kind.ANALYSE, question.id)


def _take_scores(db: Session, question: Question, author: Person, section: Section) -> None:
    """A score in the file is the teacher's decision on that answer. It replaces no grade given in the tool."""
    scored = defaultdict(list)
    ungraded = select(Answer.person_id, Answer.id).filter_by(question_id=question.id, current=True, mark_id=None)
    for person_id, answer_id in db.execute(ungraded):
        if (row := section.rows.get(person_id)) and row["score"] is not None:
            scored[row["score"]].append(answer_id)
    for score, answer_ids in scored.items():
        mark = marks.for_score(question, score, question.activity.course.language)
        decisions.record(db, question, author, Scope.ANSWER, answer_ids, mark)
