"""The grading page, and what its forms do."""

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.db.decisions import Scope
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.authoring import answer_key, settings_form
from lti_tool.grading.marking import (
    decisions,
    group_moves,
    mark_edits,
    marks,
    polling,
    reanalysis,
    regrouping,
    shortcuts,
)
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.groups import CHANGED, FOUND, Group, holding
from lti_tool.grading.marking.passage_list import PassageList
from lti_tool.grading.marking.undo_history import History
from lti_tool.grading.suggesting import suggestions
from lti_tool.messages import UserError
from lti_tool.web import context, grading_answer, grading_modes, grading_page
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.grading_listing import Place, companion, next_ungraded
from lti_tool.web.grading_modes import ANSWERS, ITEMS, LISTS
from lti_tool.web.grading_page import act, did
from lti_tool.web.ids import posted_id

pages = Blueprint("grading", __name__)

#: Lets the page choose the group and the row.
_ANYWHERE: Place = dict.fromkeys(("group", "more", "upto", "at", "answer"))


@pages.get("/questions/<id:question_id>")
@open_to(STAFF)
def show(question_id: int) -> str:
    return grading_page.render(context.question(question_id))


@pages.get("/questions/<id:question_id>/pulse")
@open_to(STAFF)
def pulse(question_id: int) -> Response:
    db = context.db()
    question = context.question(question_id)
    task = reanalysis.task_of(db, question)
    return Response(polling.pulse(db, question, task), mimetype="text/plain")


@pages.get("/questions/<id:question_id>/next")
@open_to(STAFF)
def go_on(question_id: int) -> ResponseReturnValue:
    question = context.question(question_id)
    here = grading_page.place()
    groups = grading_page.listed(grading_page.board(question), grading_modes.asked_for(question))
    there = here | next_ungraded(groups, here)
    return context.go("grading.show", question_id=question_id, **there)


@pages.post("/questions/<id:question_id>/decisions")
@open_to(STAFF)
def decide(question_id: int) -> ResponseReturnValue:
    def give(question: Question) -> Place:
        db = context.db()
        author = context.viewer()
        mark = marks.of(question, posted_id("mark"))
        if posted_id("criterion") not in (None, mark.criterion_id):
            raise UserError(CHANGED)
        group = _target(question, grading_page.board(question, mark.criterion))
        reply = grading_page.posted_reply()
        made = decisions.decide(db, question, author, group, mark, reply, shown_own=_knows_her_steps(question))
        _learn(question, [mark.criterion])
        return did(made)

    return act(question_id, give)


@pages.post("/questions/<id:question_id>/sheets")
@open_to(STAFF)
def confirm(question_id: int) -> ResponseReturnValue:
    def give(question: Question) -> Place:
        made = grading_answer.confirm(question)
        _learn(question)
        is_browsing = grading_modes.asked_for(question) == ANSWERS
        following = grading_answer.after(question, posted_id("answer") or 0) if is_browsing else None
        return did(made) | {"answer": following, "at": None}

    return act(question_id, give)


@pages.post("/questions/<id:question_id>/clearings")
@open_to(STAFF)
def clear(question_id: int) -> ResponseReturnValue:
    def take_away(question: Question) -> Place:
        criterion = _posted_criterion(question)
        group = _target(question, grading_page.board(question, criterion))
        # Sent twice, it would also take away the mark that the first time brought back.
        if not _knows_her_steps(question):
            raise UserError(CHANGED)
        confirmed = request.form.get("confirmed")
        return did(decisions.clear(context.db(), question, context.viewer(), group, criterion, confirmed=confirmed))

    return act(question_id, take_away)


@pages.post("/questions/<id:question_id>/opening")
@open_to(STAFF)
def open_answer(question_id: int) -> ResponseReturnValue:
    """Only the browser knows which row is chosen."""

    def go(question: Question) -> Place:
        group = _target(question, grading_page.board(question, _posted_criterion(question)))
        return _ANYWHERE | {"mode": ANSWERS, "q": None, "answer": group.entries[0].id}

    return act(question_id, go)


@pages.post("/questions/<id:question_id>/way")
@open_to(STAFF)
def lead(question_id: int) -> ResponseReturnValue:
    """Back to the next step, which must take in what she has decided in a list."""

    def learn(question: Question) -> Place:
        suggestions.refresh(context.db(), question)
        return _ANYWHERE | {"mode": None, "q": None}

    return act(question_id, learn)


def _posted_criterion(question: Question) -> Criterion:
    return marks.criterion_of(question, posted_id("criterion") or question.criteria[0].id)


def _target(question: Question, board: Board) -> Group:
    """The row that the form is about, if it is still as the page showed it."""
    target = request.form.get("target", "")
    if grading_modes.asked_for(question) == ITEMS:
        return PassageList(board, searching=bool(request.args.get("q"))).sealed(target)
    return board.sealed(target)


def _knows_her_steps(question: Question) -> bool:
    """False for a page that was drawn before what she last did, as in another tab."""
    known = request.form.get("known")
    return known is None or History(context.db(), question, context.viewer()).ends_with(known)


@pages.post("/questions/<id:question_id>/reversals")
@open_to(STAFF)
def reverse(question_id: int) -> ResponseReturnValue:
    def turn(question: Question) -> Place:
        form = request.form
        undone = "undo" in form
        name = form.get("undo" if undone else "redo", "")
        history = History(context.db(), question, context.viewer())
        history.reverse(name, undone=undone, confirmed=form.get("confirmed"), seen=form.get("seen"))
        _learn(question)
        return _ANYWHERE | {"did": name}

    return act(question_id, turn)


def _learn(question: Question, criteria: list[Criterion] | None = None) -> None:
    if grading_modes.asked_for(question) not in LISTS:
        suggestions.refresh(context.db(), question, criteria)


@pages.post("/questions/<id:question_id>/marks")
@open_to(STAFF)
def save_mark(question_id: int) -> ResponseReturnValue:
    def save(question: Question) -> Place:
        db = context.db()
        author = context.viewer()
        form = request.form
        mark_id = posted_id("id")
        if "delete" in form:
            return did(mark_edits.delete(db, question, author, marks.of(question, mark_id)))
        typed = marks.typed(question, form["name"], form["points"], form["feedback"])
        if mark_id is None:
            return did(mark_edits.add(db, question, author, typed))
        mark = marks.of(question, mark_id)
        step = mark_edits.edit(
            db, question, author, mark, typed, seen=form.get("seen"), confirmed=form.get("confirmed")
        )
        return did(step)

    return act(question_id, save)


@pages.post("/questions/<id:question_id>/moves")
@open_to(STAFF)
def move(question_id: int) -> ResponseReturnValue:
    def put(question: Question) -> Place:
        board = grading_page.board(question, marks.whole_of(question))
        group = _target(question, board)
        destination = group_moves.cluster_named(board, request.form.get("to", ""))
        answer_id = companion(board, group)
        step = group_moves.move(context.db(), question, context.viewer(), group, destination)
        return _ANYWHERE | did(step) | {"group": _group_to_open(question, answer_id)}

    return act(question_id, put)


def _group_to_open(question: Question, answer_id: int) -> str | None:
    """Her search, or else the group that holds this answer, whatever its number is now."""
    if request.args.get("group") == FOUND:
        return FOUND
    cluster = holding(grading_page.board(question).clusters, answer_id, Scope.CLUSTER)
    return cluster.key if cluster else None


@pages.post("/questions/<id:question_id>/key")
@open_to(STAFF)
def change_key(question_id: int) -> ResponseReturnValue:
    def change(question: Question) -> None:
        db = context.db()
        author = context.viewer()
        form = request.form
        if "remove" in form:
            answer_key.remove(db, question, author, form["remove"])
        else:
            answer_key.add(db, question, author, _target(question, grading_page.board(question)))

    return act(question_id, change, activity=True)


@pages.post("/questions/<id:question_id>/thresholds")
@open_to(STAFF)
def set_thresholds(question_id: int) -> ResponseReturnValue:
    def change(question: Question) -> Place:
        form = request.form
        settings_form.set_thresholds(context.db(), question, context.viewer(), form["fail_below"], form["pass_above"])
        return {"at": None, "more": None}

    return act(question_id, change)


@pages.post("/questions/<id:question_id>/analysis")
@open_to(STAFF)
def analyse(question_id: int) -> ResponseReturnValue:
    def ask(question: Question) -> Place:
        db = context.db()
        form = request.form
        if "afresh" in form:
            steps = regrouping.start(db, context.viewer(), [question], confirmed=form.get("confirmed"))
            return did(steps[0]) if steps else {}
        if "learn" in form:
            suggestions.refresh(db, question)
        else:
            reanalysis.request(db, question.id)
        return {}

    return act(question_id, ask)


@pages.post("/questions/<id:question_id>/shortcuts")
@open_to(STAFF)
def set_shortcuts(question_id: int) -> ResponseReturnValue:
    def switch(_: Question) -> None:
        shortcuts.set_shortcuts(context.db(), context.visit().person, "on" in request.form)

    return act(question_id, switch)
