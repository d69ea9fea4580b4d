"""A class whose one question has a rubric, ticked without the grading page. The answers are model-written."""

from dataclasses import replace

from sqlalchemy import select, update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.db.tasks import Task, TaskState
from lti_tool.grading.marking import decisions, remarks, rubrics
from lti_tool.grading.people.visibility import Viewer
from lti_tool.jobs.kinds import Kind

PROMPT = "What does TCP do when a packet is lost?"
FULL = "It sends the packet again. The congestion window is halved."
POOR = "It sends the packet again. Then it closes the connection."
RESENT = rubrics.item("The packet is sent again", 1)
HALVED = rubrics.item("The window is halved", 2, if_lacked="See the lecture on congestion.")
CLOSED = rubrics.item("The connection is closed", -0.5)
ITEMS = (RESENT, HALVED, CLOSED)


def set_rubric(world, criteria=ITEMS, sections=()):
    with world.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        rubrics.apply(db, question, rubrics.Draft(question.points, tuple(criteria), tuple(sections)))


def reword(world, position, statement):
    with world.tool.session() as db:
        criteria = list(rubrics.draft_of(db.get_one(Question, 1)).criteria)
    criteria[position] = replace(criteria[position], statement=statement)
    set_rubric(world, criteria)


def tick(world, text, ticks, teacher="t1"):
    """`ticks` has y, n or ? for each item."""
    with world.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        author = db.scalar(select(Person).filter_by(lms_id=teacher))
        ids = db.scalars(select(Answer.id).filter_by(text=text)).all()
        for criterion, given in zip(question.criteria, ticks, strict=True):
            if given != "?":
                decisions.record(db, question, author, Scope.WORDING, ids, criterion.marks[given == "y"])


def remark(world, answer_id, adjustment, comment):
    with world.tool.session.begin() as db:
        author = Viewer(db.scalar(select(Person).filter_by(lms_id="t1")), limited=False)
        answer = db.get_one(Answer, answer_id)
        remarks.save(db, db.get_one(Question, 1), author, answer, adjustment, comment, seen=None)


def ticked_class(world, **changes):
    """Student 1 has 3 of 3. Students 2 and 3 wrote the same, and have 0.5. No model reads the answers."""
    link, teacher = world.activity([(PROMPT, "", "3")], **changes)
    set_rubric(world)
    world.answer(link, FULL, POOR, POOR)
    tick(world, FULL, "yyn")
    tick(world, POOR, "yny")
    with world.tool.session.begin() as db:
        db.execute(update(Task).filter_by(kind=Kind.ANALYSE).values(state=TaskState.DONE))
    return link, teacher
