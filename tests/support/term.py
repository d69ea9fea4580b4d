"""A class some way into its term, made without the grading page or the models."""

from sqlalchemy import select

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import decisions


def give(world, text, name, scope=Scope.WORDING, *, points=None, feedback="", activity_id=1, student=None):
    """Give the mark `name` to the first question's answers that read `text`. With `points`, the mark is new."""
    with world.tool.session.begin() as db:
        activity = db.get_one(Activity, activity_id)
        question = activity.questions[0]
        if points is not None:
            question.whole.all_marks.append(Mark(name=name, points=float(points.replace(",", ".")), feedback=feedback))
        (mark,) = [mark for mark in question.marks if mark.name == name]
        teacher = db.scalar(select(Person).filter_by(course_id=activity.course_id, lms_id="t1"))
        ids = select(Answer.id).filter_by(question_id=question.id, text=text, current=True)
        if student:
            ids = ids.join(Person, Person.id == Answer.person_id).where(Person.lms_id == student)
        return decisions.record(db, question, teacher, scope, db.scalars(ids).all(), mark).id


def release(world, teacher):
    assert teacher.release().status == 200
    world.work()


def fields(form):
    """What a browser would send of a parsed form, before any button."""
    sent = {}
    for field in form.select("input[name], textarea, select"):
        if field.name == "select":
            value = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") in ("radio", "checkbox"):
            if not field.has_attr("checked"):
                continue
            value = field.get("value", "on")
        else:
            value = field.get_text() if field.name == "textarea" else field.get("value", "")
        sent.setdefault(field["name"], []).append(value)
    return sent


def submit(visitor, form, button=None, **changes):
    pressed = {button["name"]: button.get("value", "")} if button else {}
    return visitor.post(form["action"], **fields(form) | pressed | changes)
