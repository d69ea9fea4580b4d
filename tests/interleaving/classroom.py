"""One course with three activities, its people at their pages, and what each of them may see."""

import re
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import aliased

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.db.releases import Delivery
from lti_tool.db.rubrics import Mark
from tests.support.visitor import Visitor

STUDENTS = ("s1", "s2", "s3", "s4", "s5")
STAFF = ("t1", "t2", "a1")
ASSISTANTS_STUDENTS = {"s1", "s2"}
#: Question ids by activity.
QUESTIONS = {"typed": (1, 2), "uploaded": (3,), "pulled": (4,)}
ACTIVITY_IDS = {"typed": 1, "uploaded": 2, "pulled": 3}
KEY = "The bush capital"
FEEDBACK = "Half of it is there"


class Cell(NamedTuple):
    text: str
    mark_id: int | None
    points: float | None
    grader: str | None


def own_words(user, number):
    """Words by which any page gives away whose answer it shows."""
    return f"Wagga{user} number {number}"


class Watched(Visitor):
    """Every page that she gets is checked for a crash, and for what she must not see."""

    def __init__(self, visitor, forbidden):
        super().__init__(visitor.home, visitor.token)
        self.forbidden = forbidden

    def _send(self, method, path, **options):
        page = super()._send(method, path, **options)
        assert page.status < 500, f"{method} {path}: {page.text}"
        for words in self.forbidden():
            assert not re.search(words, page.reply.text, re.IGNORECASE), f"{method} {path} shows “{words}”"
        return page


def traces_of(users):
    return [trace for user in users for trace in (f"Wagga{user}", rf"Student {user[1:]}\b", f"{user}@example")]


class Classroom:
    def __init__(self, world):
        self.world = world.allow_pulls()
        course = world.course
        course.enrol(id="t2", name="Teacher 2", role="teacher")
        course.enrol(id="a1", name="Assistant", role="assistant").limited = True
        for user in ("a1", *ASSISTANTS_STUDENTS):
            course.people[user].group = 7
        self.links = {
            "typed": world.activity([("Which city?", KEY, "2"), ("Why that one?", "", "2")])[0],
            "uploaded": world.activity([("Which city is it?", KEY, "2")])[0],
        }
        self.assignment = world.assignment("Canberra", "Sydney", "Sydney", separate_groups=True)
        self.tabs = {}
        for user in STAFF:
            visitors = {name: world.launch(user, link) for name, link in self.links.items()}
            visitors["pulled"] = world.pull(self.assignment, user)
            hidden = traces_of(set(STUDENTS) - self.seen_by(user))
            self.tabs |= {(user, name): Watched(one, hidden.copy) for name, one in visitors.items()}
        for name, question_ids in QUESTIONS.items():
            for question_id in question_ids:
                self.tabs["t1", name].post(f"questions/{question_id}/marks", name="Half", points="1", feedback=FEEDBACK)
        for user in STUDENTS:
            for name, link in self.links.items():
                self.tabs[user, name] = Watched(world.launch(user, link), self._hidden_from(user, name))

    def seen_by(self, staff):
        return ASSISTANTS_STUDENTS if staff == "a1" else set(STUDENTS)

    def _hidden_from(self, student, activity):
        def hidden():
            unreleased = [] if student in self.released_to(activity) else [FEEDBACK, "Your grade"]
            return [KEY, *unreleased, *traces_of(set(STUDENTS) - {student})]

        return hidden

    def released_to(self, activity):
        released = select(Person.lms_id).join(Delivery, Delivery.person_id == Person.id)
        with self.world.tool.session() as db:
            return set(db.scalars(released.where(Delivery.activity_id == ACTIVITY_IDS[activity])))

    def in_the_lms(self, activity, student):
        grade = self.assignment.grade(student) if activity == "pulled" else self.links[activity].grade(student)
        return grade and grade.score

    def cells(self):
        """Each current answer, by question id and student."""
        grader = aliased(Person)
        query = (
            select(Answer.question_id, Person.lms_id, Answer.text, Standing.mark_id, Mark.points, grader.lms_id)
            .join_from(Answer, Person, Person.id == Answer.person_id)
            .outerjoin(Standing, Standing.answer_id == Answer.id)
            .outerjoin(Mark, Mark.id == Standing.mark_id)
            .outerjoin(grader, grader.id == Standing.grader_id)
        )
        with self.world.tool.session() as db:
            return {(row[0], row[1]): Cell(*row[2:]) for row in db.execute(query.where(Answer.current))}

    def every_text(self):
        """Of every version."""
        query = select(Answer.question_id, Person.lms_id, Answer.text).join(Person, Person.id == Answer.person_id)
        with self.world.tool.session() as db:
            return set(map(tuple, db.execute(query)))
