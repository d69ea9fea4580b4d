"""The grading page, and what its forms do."""

from collections.abc import Callable

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Scope
from lti_tool.grading import analysis, decisions, marks, tasks
from lti_tool.grading.board import Board, Group
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id

pages = Blueprint("grading", __name__)


def _place() -> dict[str, str]:
    """Where the teacher is on the page: the open group, what is unfolded in it, and the selected row."""
    selected = request.form.get("target", request.args.get("at", "")).partition(":")[0]
    place = {"group": request.args.get("group"), "more": request.args.get("more"), "at": selected}
    return {name: value for name, value in place.items() if value}


def _names(group: Group | None) -> dict[int, str]:
    """Names stay hidden until the teacher unfolds a wording."""
    people = [entry.person_id for entry in group.entries] if group and group.scope == Scope.WORDING else []
    queries = (select(Person).where(Person.id.in_(batch)) for batch in batches(people))
    return {person.id: person.label for query in queries for person in context.db().scalars(query)}


@pages.get("/questions/<id:question_id>")
@open_to(STAFF)
def show(question_id: int) -> str:
    db, question, place = context.db(), context.question(question_id), _place()
    # Read before the answers: a job that ends in between then shows as running, and the page asks again.
    task = tasks.find(db, tasks.Kind.ANALYSE, question.id)
    board = Board(db, question)
    unfinished = [group for group in board.groups if group.marks[None]]
    asked = [group for group in board.groups if group.key == place.get("group")]
    opened = next(iter(asked + unfinished + board.groups), None)
    after = board.groups[board.groups.index(opened) + 1 :] if opened else []
    following = next((group for group in after + unfinished if group.marks[None] and group is not opened), None)
    undo, redo = decisions.next_reversals(db, question, context.visit().person)
    return render_template(
        "grading.html",
        activity=question.activity,
        question=question,
        marks={mark.id: mark for mark in question.marks},
        task=task,
        board=board,
        opened=opened,
        following=following,
        place=place | {"group": opened.key} if opened else place,
        names=_names(board.find(place.get("more", ""))),
        undo=undo,
        redo=redo,
        Scope=Scope,
    )


def _act(question_id: int, action: Callable[[Question], object]) -> ResponseReturnValue:
    try:
        action(context.question(question_id))
    except UserError as error:
        refuse(error)
        return show(question_id), 400
    context.commit()
    return context.go(".show", question_id=question_id, **_place())


@pages.post("/questions/<id:question_id>/decisions")
@open_to(STAFF)
def decide(question_id: int) -> ResponseReturnValue:
    key, _, seal = request.form.get("target", "").partition(":")
    db, author = context.db(), context.visit().person
    return _act(question_id, lambda question: decisions.decide(db, question, author, key, seal, posted_id("mark")))


@pages.post("/questions/<id:question_id>/reversals")
@open_to(STAFF)
def reverse(question_id: int) -> ResponseReturnValue:
    db, author, undone = context.db(), context.visit().person, "undo" in request.form
    decision_id = posted_id("undo" if undone else "redo")
    return _act(question_id, lambda question: decisions.reverse(db, question, author, decision_id, undone=undone))


@pages.post("/questions/<id:question_id>/marks")
@open_to(STAFF)
def save_mark(question_id: int) -> ResponseReturnValue:
    def save(question: Question) -> None:
        form = request.form
        lock(context.db(), question)
        if "delete" in form:
            marks.delete(context.db(), question, posted_id("id"))
        else:
            marks.save(question, posted_id("id"), form["name"], form["points"], form["feedback"])

    return _act(question_id, save)


@pages.post("/questions/<id:question_id>/analysis")
@open_to(STAFF)
def analyse(question_id: int) -> ResponseReturnValue:
    if "afresh" in request.form:
        return _act(question_id, lambda question: analysis.regroup(context.db(), question))
    return _act(question_id, lambda question: tasks.request(context.db(), tasks.Kind.ANALYSE, question.id))
