"""The grading page, and what its forms do."""

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.grading import accepted, arrangement, automatic, decisions, graders, marks, suggestions, tasks
from lti_tool.messages import N_, UserError
from lti_tool.web import context, grading_page
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.grading_page import GUIDED, Place, act
from lti_tool.web.ids import posted_id

pages = Blueprint("grading", __name__)

#: Lets the page choose the group and the row.
_ANYWHERE: Place = dict.fromkeys(("group", "more", "upto", "at"))


@pages.get("/questions/<id:question_id>")
@open_to(STAFF)
def show(question_id: int) -> str:
    return grading_page.render(context.question(question_id))


@pages.get("/questions/<id:question_id>/pulse")
@open_to(STAFF)
def pulse(question_id: int) -> Response:
    db, question = context.db(), context.question(question_id)
    return Response(graders.pulse(db, question, tasks.find(db, tasks.Kind.ANALYSE, question.id)), mimetype="text/plain")


@pages.post("/questions/<id:question_id>/decisions")
@open_to(STAFF)
def decide(question_id: int) -> ResponseReturnValue:
    def give(question: Question) -> Place:
        db, author, form = context.db(), context.viewer(), request.form
        group = grading_page.board(question).sealed(form.get("target", ""))
        made = decisions.decide(db, question, author, group, posted_id("mark"), form.get("clash"))
        _learn(question)
        return {"did": made and made.id, "skip": None}

    return act(question_id, give)


@pages.post("/questions/<id:question_id>/reversals")
@open_to(STAFF)
def reverse(question_id: int) -> ResponseReturnValue:
    def turn(question: Question) -> Place:
        undone = "undo" in request.form
        decision_id = posted_id("undo" if undone else "redo")
        decisions.reverse(context.db(), question, context.viewer(), decision_id, undone=undone)
        _learn(question)
        return _ANYWHERE | {"did": decision_id}

    return act(question_id, turn)


def _learn(question: Question) -> None:
    """Only in guided mode: elsewhere the suggestions are groups, which must not shift while she works down them."""
    if request.args.get("mode") == GUIDED:
        suggestions.refresh(context.db(), question)


@pages.post("/questions/<id:question_id>/marks")
@open_to(STAFF)
def save_mark(question_id: int) -> ResponseReturnValue:
    def save(question: Question) -> None:
        db, form, mark_id = context.db(), request.form, posted_id("id")
        if mark_id is not None:
            marks.check_edit(db, marks.of(question, mark_id), context.viewer(), form.get("seen"))
        if "delete" in form:
            marks.delete(db, question, mark_id)
        else:
            marks.save(question, mark_id, form["name"], form["points"], form["feedback"])

    return act(question_id, save)


@pages.post("/questions/<id:question_id>/moves")
@open_to(STAFF)
def move(question_id: int) -> ResponseReturnValue:
    def put(question: Question) -> Place:
        board, to = grading_page.board(question), request.form.get("to", "")
        group = board.sealed(request.form.get("target", ""))
        # A destination is named by one of its answers, because a colleague may have renumbered the groups.
        destination = next((c for c in board.clusters if to in (str(entry.id) for entry in c.entries)), None)
        if to != "new" and destination is None:
            raise UserError(N_("Choose another group to move it to."))
        source = board.find(group.key.partition("-")[0])
        number = arrangement.move(context.db(), question, group, destination)
        # She stays where she was, unless that group is now empty or has given its number to the new one.
        stay = source and len(source.entries) > len(group.entries)
        opened = f"c{number}" if not stay else f"c{number + 1}" if source and source.key == f"c{number}" else None
        return _ANYWHERE | {"group": opened or request.args.get("group"), "moved": len(group.entries)}

    return act(question_id, put)


@pages.post("/questions/<id:question_id>/key")
@open_to(STAFF)
def change_key(question_id: int) -> ResponseReturnValue:
    def change(question: Question) -> None:
        if "remove" in request.form:
            accepted.remove(context.db(), question, request.form["remove"])
        else:
            accepted.add(context.db(), question, grading_page.board(question).sealed(request.form.get("target", "")))

    return act(question_id, change, activity=True)


@pages.post("/questions/<id:question_id>/thresholds")
@open_to(STAFF)
def set_thresholds(question_id: int) -> ResponseReturnValue:
    def change(question: Question) -> Place:
        before = suggestions.basis(question)
        suggestions.set_thresholds(context.db(), question, request.form["fail_below"], request.form["pass_above"])
        if suggestions.basis(question) != before:
            automatic.forbid(context.db(), question)
        return {"at": None, "more": None}

    return act(question_id, change)


@pages.post("/questions/<id:question_id>/analysis")
@open_to(STAFF)
def analyse(question_id: int) -> ResponseReturnValue:
    def ask(question: Question) -> None:
        if "afresh" in request.form:
            arrangement.regroup(context.db(), question)
        elif "learn" in request.form:
            suggestions.refresh(context.db(), question)
        else:
            tasks.request(context.db(), tasks.Kind.ANALYSE, question.id)

    return act(question_id, ask)


@pages.post("/questions/<id:question_id>/shortcuts")
@open_to(STAFF)
def set_shortcuts(question_id: int) -> ResponseReturnValue:
    return act(question_id, lambda _: graders.set_shortcuts(context.db(), context.visit().person, "on" in request.form))
