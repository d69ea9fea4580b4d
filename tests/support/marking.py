"""Colleagues at work on one question's grading page, over HTTP."""

from sqlalchemy import delete, insert, select, update

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person, Reach
from lti_tool.db.decisions import Standing
from tests.support.desk import fill
from tests.support.term import submit

CLASS = ["Canberra"] * 3 + ["It is Canberra", "Canberra, I think"] + ["Sydney"] * 3 + ["It is Sydney", "No idea"]


def two_graders(world):
    """A teacher and her colleague, Teacher 2, with the class grouped and ungraded."""
    link, teacher = world.activity()
    fill(world, CLASS)
    world.work()
    return teacher, colleague(world, link)


def colleague(world, link):
    world.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="assistant")
    return world.launch("t2", link)


def limit(world, staff, *students):
    with world.tool.session.begin() as db:
        ids = dict(db.execute(select(Person.lms_id, Person.id)).all())
        db.execute(update(Person).filter_by(lms_id=staff).values(limited=True))
        db.execute(delete(Reach))
        db.execute(insert(Reach), [{"staff_id": ids[staff], "student_id": ids[student]} for student in students])


def column(world, name):
    """A column of the current answers, by their texts."""
    with world.tool.session() as db:
        wanted = Standing.mark_id if name == "mark_id" else getattr(Answer, name)
        return dict(db.execute(select(Answer.text, wanted).outerjoin(Standing).where(Answer.current)).all())


def words(element):
    return " ".join(element.get_text().split())


def give_group(grader, mark, text):
    """Give a mark to the whole group that holds this wording."""
    page, _ = grader.find(text)
    return grader.give(mark, page, page.one(".cluster"))


def move(grader, url, text, to):
    return grader.post(f"{url}/moves", target=grader.find(text)[1].input["value"], to=to)


def edit_mark(grader, mark_id, page=None, **changes):
    page = page or grader.get(grader.question())
    return submit(grader, page.one(f"#edit-{mark_id} + form"), **changes)


def press(grader, name):
    """Undo or redo."""
    button = grader.get(grader.question()).one(f"#{name}")
    assert not button.has_attr("disabled")
    return submit(grader, button.parent, button)


def offered(grader):
    """What the undo and redo controls say that they act on."""
    page = grader.get(grader.question())
    return tuple(page.one(f"#{name}").get("title") for name in ("undo", "redo"))


def confirm(grader, page):
    return submit(grader, page.one("#clash form"), page.one("#replace"))
