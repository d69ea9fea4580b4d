"""Rubrics for a test's question, suggestions that a test dictates, and a teacher who goes through an audit."""

from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.grading.marking import decisions, rubrics
from lti_tool.grading.marking.board import Board
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.grading.suggesting import advice, reasons, suggestions
from lti_tool.jobs import tasks
from tests.support.term import submit

#: A question, and model-written answers to it.
LOSS = ("What does TCP do when a segment is lost?", "The lost segment is sent again. The window is halved.", "2")
LOSS_ANSWERS = [
    "The sender notices the loss from duplicate acknowledgements. It sends the lost segment again. "
    "Then it halves the congestion window.",
    "A timer runs out at the sender after a while. The missing segment is retransmitted, and nothing else changes.",
    "TCP takes a loss as a sign that the peer has gone away. It closes the connection.",
    "The segment that was lost is sent a second time. The receiver puts the bytes back in their right order.",
    "Loss means that the network is congested. So the window is cut to half of its size, and later grows again.",
    "Routers on the way keep a copy of every packet. They hand it over when the application asks for it.",
    "After three duplicate acknowledgements the segment is resent. The sender also slows down for some time.",
    "The congestion window is divided by two. The lost data is transmitted again, so that the stream is complete.",
]


@contextmanager
def at_work(world, question_id=1, user="t1"):
    """The database, the question and a teacher, for calls to the grading functions."""
    with world.tool.session() as db:
        question = db.get_one(Question, question_id)
        person = db.scalar(select(Person).filter_by(lms_id=user, course_id=question.activity.course_id))
        yield db, question, viewer_of(db, person, question.activity)
        tasks.commit(world.tool, db)


def set_rubric(world, *criteria):
    """Each is a statement, or a draft. Those that the question has keep their ids, by position."""
    with at_work(world) as (db, question, _):
        kept = list(rubrics.draft_of(question).criteria) if question.has_rubric else []
        drafts = []
        for wanted in criteria:
            if kept:
                drafts.append(replace(kept.pop(0), statement=getattr(wanted, "statement", wanted)))
            else:
                drafts.append(rubrics.item(wanted, 0.5) if isinstance(wanted, str) else wanted)
        rubrics.apply(db, question, rubrics.Draft(question.points, tuple(drafts)))


def entries(world, position=0, question_id=1):
    """One criterion's entries, by their texts."""
    with at_work(world, question_id) as (db, question, teacher):
        shown = Board(db, question, teacher, criterion=question.criteria[position])
        return {entry.text: entry for entry in shown.all.entries}


def tick(world, ticks, scope=Scope.WORDING):
    """For each text, one character for each item: y, n, or ? to leave it."""
    with at_work(world) as (db, question, teacher):
        for text, own in ticks.items():
            answer_ids = db.scalars(select(Answer.id).filter_by(text=text, current=True)).all()
            for item, character in zip(question.criteria, own, strict=True):
                if character != "?":
                    mark = item.has if character == "y" else item.lacks
                    decisions.record(db, question, teacher, scope, answer_ids, mark)
        suggestions.refresh(db, question)


def dictate(world, monkeypatch, rule):
    """From now on `rule(wording, criterion)` gives the position of the sure mark among its marks, or None."""

    def advise(db, question, criterion):
        verdicts = {}
        wordings = db.scalars(select(Answer.wording).filter_by(question_id=question.id).order_by(Answer.id))
        for number, wording in enumerate(wordings):
            position = rule(wording, criterion)
            if position is None:
                verdicts[wording] = advice.Verdict(criterion.marks[0].id, 0.5, False, reasons.BETWEEN_THRESHOLDS)
            else:
                verdicts[wording] = advice.Verdict(criterion.marks[position].id, 0.96 + number % 4 / 100, True)
        return advice.Advice(verdicts)

    monkeypatch.setattr(advice, "of", advise)
    with at_work(world) as (db, question, _):
        suggestions.refresh(db, question)


def by_city(wording, _):
    """A rule for `dictate`: Canberra is Correct, and all else Incorrect."""
    return 0 if "canberra" in wording else 1


def audit(teacher, judge=lambda text: "Correct" if "Canberra" in text else "Incorrect", effort="20"):
    """Grade every card with the mark or button that `judge` names. Returns the last page, and the texts seen."""
    page = teacher.post(f"{teacher.question()}/audit", effort=effort)
    seen = []
    while page.all("#sampled"):
        seen.append(page.one("#asked blockquote").get_text())
        buttons = page.all(".verdicts [name=mark]") or page.all("#marks [name=mark]")
        (button,) = [button for button in buttons if button.strong.get_text() == judge(seen[-1])]
        page = submit(teacher, page.one("#answers"), button)
    return teacher.get(teacher.question(), mode="audit"), seen


def push(teacher, page, selector):
    button = page.one(selector)
    return submit(teacher, button.find_parent("form"), button if button.has_attr("name") else None)
