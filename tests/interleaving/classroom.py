"""One course with three activities, its people at their pages, and what each of them may see."""

import re
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Remark, Standing
from lti_tool.db.releases import Delivery
from lti_tool.db.rubrics import Criterion, Mark
from tests.support.term import submit
from tests.support.visitor import Visitor

STUDENTS = ("s1", "s2", "s3", "s4", "s5")
STAFF = ("t1", "t2", "a1")
ASSISTANTS_STUDENTS = {"s1", "s2"}
#: Question ids by activity.
QUESTIONS = {"typed": (1, 2), "uploaded": (3,), "pulled": (4,)}
ACTIVITY_IDS = {"typed": 1, "uploaded": 2, "pulled": 3}
KEY = "The bush capital"
FEEDBACK = "Half of it is there"


#: This question is graded on these items, until a teacher changes them.
RUBRIC_ID = 2
ITEMS = "Names a city [1]\nGives a reason [1]\nSays Sydney [-1]"
POINTS = 2


class Tick(NamedTuple):
    mark_id: int
    points: float
    grader: str


class Cell(NamedTuple):
    text: str
    #: By the id of each criterion that is decided.
    ticks: dict[int, Tick]
    #: None while any is not.
    points: float | None

    @property
    def mark_ids(self):
        return {tick.mark_id for tick in self.ticks.values()}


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
        teacher = self.tabs["t1", "typed"]
        submit(teacher, teacher.get(f"questions/{RUBRIC_ID}/rubric").one("#rubric"), pasted=ITEMS)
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
        answers = select(Answer.id, Answer.question_id, Person.lms_id, Answer.text).join(Person).where(Answer.current)
        decided = (
            select(Standing.answer_id, Standing.criterion_id, Mark.id, Mark.points, Person.lms_id)
            .join(Mark, Mark.id == Standing.mark_id)
            .join(Person, Person.id == Standing.grader_id)
        )
        with self.world.tool.session() as db:
            live = dict(db.execute(select(Criterion.id, Criterion.question_id).filter_by(removed=False)).all())
            adjustments = dict(db.execute(select(Remark.answer_id, Remark.adjustment).order_by(Remark.id)).all())
            ticks = defaultdict(dict)
            for answer_id, criterion_id, *tick in db.execute(decided.where(Standing.criterion_id.in_(live))):
                ticks[answer_id][criterion_id] = Tick(*tick)
            cells = {}
            for answer_id, question_id, user, text in db.execute(answers):
                own = ticks[answer_id]
                total = sum(tick.points for tick in own.values()) + POINTS * adjustments.get(answer_id, 0)
                is_complete = len(own) == list(live.values()).count(question_id)
                cells[question_id, user] = Cell(text, own, min(POINTS, max(0, total)) if is_complete else None)
            return cells

    def every_text(self):
        """Of every version."""
        query = select(Answer.question_id, Person.lms_id, Answer.text).join(Person, Person.id == Answer.person_id)
        with self.world.tool.session() as db:
            return set(map(tuple, db.execute(query)))
