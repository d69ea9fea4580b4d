"""A small class of model-written paragraphs, and a teacher who works on its rubric over HTTP."""

from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.grading.marking import grades
from tests.support.desk import fill
from tests.support.term import fields, submit

SEASONS = ("Why does the Earth have seasons?", "The axis is tilted. Sunlight is more direct in summer.", "4")
ITEMS = """The Earth's axis is tilted [2]
Sunlight hits the ground more directly in summer [1]
Days are longer in summer [1]
The Earth is closer to the Sun in summer [-1]"""
#: Each answer, with a letter for each item.
TICKS = {
    "The Earth's axis is tilted. In summer the sunlight hits the ground more directly. Days are longer too.": "yyyn",
    "Our planet spins on a tilted axis. This is why the weather changes so much over the course of a year.": "ynnn",
    "In summer we are closer to the Sun, so it gets hot. In winter we are far away and it gets cold again.": "nnny",
    "Summer days are much longer than winter days. The ground has more time to warm up before the night.": "nnyn",
    "The axis leans to one side. So in July the rays come in steeply. We are also nearer to the Sun then.": "yyny",
    "I missed that lesson, but I think that it has to do with the winds and the currents of the oceans.": "nnnn",
    "Because of the tilt of the axis, one half of the world gets long days while the other gets short ones.": "ynyn",
    "The Sun stands high in summer and its light is concentrated on a small area. In winter it is spread out.": "nynn",
}
TEXTS = list(TICKS)


def with_answers(world, texts=TEXTS):
    link, teacher = world.activity([SEASONS])
    fill(world, texts)
    return link, teacher


def with_a_rubric(world, texts=TEXTS):
    link, teacher = with_answers(world, texts)
    assert save_rubric(teacher, pasted=ITEMS).status == 200
    return link, teacher


def editor(teacher):
    return teacher.get(f"{teacher.question()}/rubric")


def save_rubric(teacher, page=None, press="#save", **changes):
    page = page or editor(teacher)
    button = page.one(press)
    return submit(teacher, page.one("#rubric"), button if button.has_attr("name") else None, **changes)


def sheet(teacher, answer_id):
    return teacher.get(teacher.question(), mode="answers", answer=answer_id)


def tick(teacher, answer_id, letters, page=None, **changes):
    """Confirm an answer's sheet with these boxes ticked."""
    form = (page or sheet(teacher, answer_id)).one("#answers")
    sent = fields(form)
    for box, letter in zip(form.select("[type=checkbox]"), letters, strict=True):
        sent[box["name"]] = [box["value"]] if letter == "y" else []
    return teacher.post(form["action"], **sent | changes)


def points(world):
    """Of each current answer in order, or None while it lacks a mark."""
    with world.tool.session() as db:
        question = db.scalars(select(Question).order_by(Question.id.desc())).first()
        scheme = grades.Scheme(question)
        markings = grades.markings(db, Answer.question_id == question.id, Answer.current.expression)
        return [scheme.points(own) if scheme.is_complete(own) else None for _, own in sorted(markings.items())]
