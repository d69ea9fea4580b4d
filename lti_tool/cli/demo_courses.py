"""Putting the demo's courses into the practice LMS and the tool, as if teachers and students had been there."""

import tomllib
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.cli import BadInput
from lti_tool.db.activities import Question
from lti_tool.db.answers import HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person
from lti_tool.db.platforms import Platform
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.intake import answers
from lti_tool.grading.marking import rubrics
from lti_tool.lms.claims import ACTIVITY, PICKER, VARIABLES
from lti_tool.lms.registration import Registration
from lti_tool.platforms import credentials, registry
from lti_tool.runtime.tool import Tool
from lti_tool.sandbox import PracticeLms, coursework
from lti_tool.sandbox.canvas.oauth import API_CLIENT_ID
from lti_tool.sandbox.classroom import Course as Classroom


class _Words(NamedTuple):
    #: The made-up accounts.
    teacher: str
    assistant: str
    student: str
    #: The titles of the LMS's own work, and of the link from which Moodle's is pulled.
    homework: str
    quiz: str
    picker: str


WORDS = {
    "en": _Words(
        teacher="Demo Teacher",
        assistant="Demo Assistant",
        student="Student",
        homework="Homework handed in to the LMS",
        quiz="Quiz taken in the LMS",
        picker="Grade an existing assignment or quiz",
    ),
    "it": _Words(
        teacher="Docente demo",
        assistant="Assistente demo",
        student="Studente",
        homework="Compito consegnato nell’LMS",
        quiz="Quiz svolto nell’LMS",
        picker="Valuta un compito o un quiz esistente",
    ),
}
#: Students who have not answered, for trying the student's side.
LATECOMERS = 3

#: The questions are analysed in the order of their `turn`, so that what is opened first is ready first.
_LAST_TURN = 2


class _Answers(NamedTuple):
    by_person: dict[int, str]
    turn: int


Texts = dict[Question, _Answers]


def load_courses(tool: Tool, lms: PracticeLms) -> None:
    """Safe to repeat: what an earlier run of the demo left is kept."""
    given = lms.registration
    is_canvas = lms.flavour.name == "canvas"
    lms.tool_custom = VARIABLES if is_canvas else {}
    lms.plugin = not is_canvas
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
            if known.client_id != given.client_id:
                raise BadInput("This folder holds the demo of the other LMS. Give another --data-dir.")
            known.issuer = given.issuer
        platform = registry.add(db, registration)
        credentials.set_secret(tool, platform, lms.api_secret, API_CLIENT_ID if is_canvas else None)
        texts: Texts = {}
        for language in WORDS:
            if language not in lms.courses:
                texts |= _load(db, platform, lms, language)
        # Last, since storing locks a question, after which no activity may be locked.
        for question, (by_person, turn) in texts.items():
            answers.store(db, question, by_person, delay=turn)
    lms.save()


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files("lti_tool.sandbox").joinpath("courses", f"{name}.toml").read_text("utf-8"))


def _load(db: Session, platform: Platform, lms: PracticeLms, language: str) -> Texts:
    content = _read(language)
    exam = _read(f"{language}-exam")
    there = lms.add_course(id=language, title=content["title"], language=language)
    course = Course(platform=platform, lms_id=language, title=content["title"], language=language)
    db.add(course)
    db.flush()

    size = max(len(question["answers"]) for entry in content["activities"] for question in entry["questions"])
    students = _enrol(db, course, there, size + LATECOMERS)
    texts: Texts = {}
    for entry in (exam, *content["activities"]):
        texts |= _add_activity(db, course, there, students, entry)
    _add_homework(there, students, content["activities"][0]["questions"][0])
    _add_quiz(there, students, essay=exam["questions"][0], short=content["activities"][-1]["questions"][0])
    # Canvas has the picker in the course's menu.
    if lms.flavour.name == "moodle":
        there.add_link(WORDS[language].picker, {PICKER: "1"}, None).published = False
    return texts


def _enrol(db: Session, course: Course, there: Classroom, size: int) -> list[Person]:
    """A teacher, her assistant and that many students. Returns the students."""
    words = WORDS[course.language]
    there.enrol(id="teacher", name=words.teacher, email="teacher@example.com", role="teacher")
    there.enrol(id="assistant", name=words.assistant, email="assistant@example.com", role="assistant")
    students = []
    for number in range(1, size + 1):
        account = {"name": f"{words.student} {number:03}", "email": f"s{number}@example.com"}
        there.enrol(id=f"s{number}", role="student", **account)
        students.append(Person(course_id=course.id, lms_id=f"s{number}", enrolled=True, **account))
    db.add_all(students)
    db.flush()
    return students


def _add_activity(
    db: Session, course: Course, there: Classroom, students: list[Person], entry: dict[str, Any]
) -> Texts:
    drafts = [
        QuestionDraft(prompt=given["prompt"], key="\n".join(given["key"]), points=str(given["points"]))
        for given in entry["questions"]
    ]
    activity = activities.create(db, course, Draft(entry["title"], entry["pipeline"], course.language, drafts))
    there.add_link(activity.title, {ACTIVITY: activity.uuid} | there.lms.tool_custom, activity.points, activity.uuid)
    texts = {}
    for question, given in zip(activity.questions, entry["questions"], strict=True):
        by_person = {person.id: text.strip() for person, text in zip(students, given["answers"], strict=False)}
        texts[question] = _Answers(by_person, given.get("turn", _LAST_TURN))
        if "rubric" in given:
            items = tuple(rubrics.item(**item) for item in given["rubric"])
            rubrics.apply(db, question, rubrics.Draft(question.points, items))
    # Without these the answers would pass for a file's, and no student could write one.
    receipt = {"activity_id": activity.id, "saved_at": now(), "reported": True}
    db.add_all(HandIn(person_id=person_id, **receipt) for person_id in texts[activity.questions[0]].by_person)
    return texts


def _add_homework(there: Classroom, students: list[Person], given: dict[str, Any]) -> None:
    question = coursework.Question(1, escape(given["prompt"]), given["points"])
    assignment = there.add_coursework("assignment", WORDS[there.language].homework, [question], given["points"])
    for person, text in zip(students, given["answers"], strict=False):
        there.hand_in(assignment, person.lms_id, {1: _html(text)})


def _add_quiz(there: Classroom, students: list[Person], essay: dict[str, Any], short: dict[str, Any]) -> None:
    questions = [
        coursework.Question(1, escape(essay["prompt"]), essay["points"], grader_info=_html(essay["key"][0])),
        coursework.Question(2, escape(short["prompt"]), short["points"], "short", short["key"]),
    ]
    quiz = there.add_coursework("quiz", WORDS[there.language].quiz, questions, essay["points"] + short["points"])
    for person, paragraph, words in zip(students, essay["answers"], short["answers"], strict=False):
        there.hand_in(quiz, person.lms_id, {1: _html(paragraph), 2: words})


def _html(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line)
