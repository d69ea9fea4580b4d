"""Putting the demo's courses into the practice LMS and the tool, as if teachers and students had been there."""

import tomllib
from html import escape
from importlib.resources import files
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.courses import Course, Person
from lti_tool.db.platforms import Platform
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.intake import answers
from lti_tool.lms.claims import ACTIVITY, PICKER
from lti_tool.lms.registration import Registration
from lti_tool.platforms import credentials, registry
from lti_tool.runtime.tool import Tool
from lti_tool.sandbox import PracticeLms, coursework
from lti_tool.sandbox.classroom import Course as Classroom

#: The made-up accounts' names, by course.
NAMES = {"en": ("Demo Teacher", "Student"), "it": ("Docente demo", "Studente")}
#: The titles of the LMS's own assignment, and of the link from which it is pulled.
PULLING = {
    "en": ("Homework handed in to the LMS", "Grade an existing assignment"),
    "it": ("Compito consegnato nell’LMS", "Valuta un compito esistente"),
}
#: Students who have not answered, for trying the student's side.
LATECOMERS = 3

#: For each question, the students' texts by person id.
Texts = dict[Question, dict[int, str]]


def load_courses(tool: Tool, lms: PracticeLms) -> None:
    """Safe to repeat: what an earlier run of the demo left is kept."""
    given = lms.registration
    registration = Registration(
        issuer=given.issuer,
        client_id=given.client_id,
        auth_url=given.auth_url,
        token_url=given.token_url,
        jwks_url=given.jwks_url,
        sites=(given.issuer,),
        deployment_ids=(),
    )
    with tool.session.begin() as db:
        # The issuer has the port in it, which may differ from the last run's.
        if known := db.scalar(select(Platform)):
            known.issuer = given.issuer
        platform = registry.add(db, registration)
        credentials.set_secret(tool, platform, lms.api_secret)
        texts: Texts = {}
        for language in NAMES:
            if language not in lms.courses:
                source = files("lti_tool.sandbox").joinpath("courses", f"{language}.toml").read_text("utf-8")
                texts |= _load(db, platform, lms, tomllib.loads(source))
        # Last, since storing locks a question, after which no activity may be locked.
        for question, by_person in texts.items():
            answers.store(db, question, by_person)
    lms.save()


def _load(db: Session, platform: Platform, lms: PracticeLms, content: dict[str, Any]) -> Texts:
    language = content["language"]
    there = lms.add_course(id=language, title=content["title"], language=language)
    course = Course(platform=platform, lms_id=language, title=content["title"], language=language)
    db.add(course)
    db.flush()

    size = max(len(question["answers"]) for entry in content["activities"] for question in entry["questions"])
    students = _enrol(db, course, there, size + LATECOMERS)
    texts: Texts = {}
    for entry in content["activities"]:
        texts |= _add_activity(db, course, there, students, entry)
    first_question = content["activities"][0]["questions"][0]
    _add_homework(course, there, students, first_question)
    return texts


def _enrol(db: Session, course: Course, there: Classroom, size: int) -> list[Person]:
    """A teacher and that many students. Returns the students."""
    teacher, student = NAMES[course.language]
    there.enrol(id="teacher", name=teacher, email="teacher@example.com", role="teacher")
    students = []
    for number in range(1, size + 1):
        account = {"name": f"{student} {number:03}", "email": f"s{number}@example.com"}
        there.enrol(id=f"s{number}", role="student", **account)
        students.append(Person(course_id=course.id, lms_id=f"s{number}", enrolled=True, **account))
    db.add_all(students)
    return students


def _add_activity(
    db: Session, course: Course, there: Classroom, students: list[Person], entry: dict[str, Any]
) -> Texts:
    drafts = [
        QuestionDraft(prompt=given["prompt"], key="\n".join(given["key"]), points=str(given["points"]))
        for given in entry["questions"]
    ]
    activity = activities.create(db, course, Draft(entry["title"], entry["pipeline"], course.language, drafts))
    there.add_link(activity.title, {ACTIVITY: activity.uuid}, activity.points, activity.uuid)
    texts = {}
    for question, given in zip(activity.questions, entry["questions"], strict=True):
        texts[question] = {person.id: text.strip() for person, text in zip(students, given["answers"], strict=False)}
    return texts


def _add_homework(course: Course, there: Classroom, students: list[Person], given: dict[str, Any]) -> None:
    """An assignment of the LMS's own, with a link that only the teacher sees for pulling it."""
    homework, picker = PULLING[course.language]
    question = coursework.Question(1, escape(given["prompt"]), given["points"])
    assignment = there.add_coursework("assignment", homework, [question], given["points"])
    for person, text in zip(students, given["answers"], strict=False):
        there.hand_in(assignment, person.lms_id, {1: f"<p>{escape(text)}</p>"})
    link = there.add_link(picker, {PICKER: "1"}, None)
    link.published = False
