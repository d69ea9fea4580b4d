"""Putting the demo's courses into the practice LMS and the tool, as if teachers and students had been there."""

import tomllib
from html import escape
from importlib.resources import files
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.courses import Course, Person
from lti_tool.db.platforms import Platform
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.intake import answers
from lti_tool.lms.claims import ACTIVITY, PICKER
from lti_tool.lms.registration import Registration
from lti_tool.platforms import credentials, registry
from lti_tool.runtime.tool import Tool
from lti_tool.sandbox import PracticeLms
from lti_tool.sandbox.coursework import Question

#: The made-up accounts' names, by course.
NAMES = {"en": ("Demo Teacher", "Student"), "it": ("Docente demo", "Studente")}
#: The titles of the LMS's own assignment, and of the link from which it is pulled.
PULLING = {
    "en": ("Homework handed in to the LMS", "Grade an existing assignment"),
    "it": ("Compito consegnato nell’LMS", "Valuta un compito esistente"),
}
#: Students who have not answered, for trying the student's side.
LATECOMERS = 3


def load_courses(tool: Tool, lms: PracticeLms) -> None:
    """Safe to repeat: what an earlier run of the demo left is kept."""
    given = lms.registration
    registration = Registration(
        given.issuer, given.client_id, given.auth_url, given.token_url, given.jwks_url, (given.issuer,), ()
    )
    with tool.session.begin() as db:
        # The issuer has the port in it, which may differ from the last run's.
        if known := db.scalar(select(Platform)):
            known.issuer = given.issuer
        platform = registry.add(db, registration)
        credentials.set_secret(tool, platform, lms.api_secret)
        for language in NAMES:
            if language not in lms.courses:
                source = files("lti_tool.sandbox").joinpath("courses", f"{language}.toml").read_text("utf-8")
                _load(db, platform, lms, tomllib.loads(source))
    lms.save()


def _load(db: Session, platform: Platform, lms: PracticeLms, content: dict[str, Any]) -> None:
    language, title = content["language"], content["title"]
    teacher, student = NAMES[language]
    there = lms.add_course(id=language, title=title, language=language)
    there.enrol(id="teacher", name=teacher, email="teacher@example.com", role="teacher")
    db.add(course := Course(platform=platform, lms_id=language, title=title, language=language))
    db.flush()

    size = max(len(question["answers"]) for entry in content["activities"] for question in entry["questions"])
    people = []
    for number in range(1, size + LATECOMERS + 1):
        account = {"name": f"{student} {number:03}", "email": f"s{number}@example.com"}
        there.enrol(id=f"s{number}", role="student", **account)
        people.append(Person(course_id=course.id, lms_id=f"s{number}", enrolled=True, **account))
    db.add_all(people)

    for entry in content["activities"]:
        drafts = [QuestionDraft(None, q["prompt"], "\n".join(q["key"]), str(q["points"])) for q in entry["questions"]]
        activity = activities.create(db, course, Draft(entry["title"], entry["pipeline"], language, drafts))
        there.add_link(activity.title, {ACTIVITY: activity.uuid}, activity.points, activity.uuid)
        for question, given in zip(activity.questions, entry["questions"], strict=True):
            texts = {person.id: text.strip() for person, text in zip(people, given["answers"], strict=False)}
            answers.store(db, question, texts)

    first, (homework, picker) = content["activities"][0]["questions"][0], PULLING[language]
    points = first["points"]
    assignment = there.add_coursework("assignment", homework, [Question(1, escape(first["prompt"]), points)], points)
    for person, text in zip(people, first["answers"], strict=False):
        there.hand_in(assignment, person.lms_id, {1: f"<p>{escape(text)}</p>"})
    there.add_link(picker, {PICKER: "1"}, None).published = False
