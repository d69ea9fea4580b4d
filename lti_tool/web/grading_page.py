"""Rendering the grading page in each of its modes, and coming back to it after a form."""

from collections.abc import Callable
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.db.decisions import Decision, Scope
from lti_tool.db.edits import Edit
from lti_tool.db.locks import lock
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.marking import (
    clashes,
    decisions,
    mark_edits,
    polling,
    progress,
    reanalysis,
    regrouping,
    rubric_edits,
    shortcuts,
)
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.groups import Group
from lti_tool.grading.marking.undo_history import History, Step, name_of
from lti_tool.grading.people import person_lookup
from lti_tool.grading.suggesting import audits, automatic_release, suggestions
from lti_tool.grading.suggesting.next_step import NextStep, next_step
from lti_tool.messages import UserError
from lti_tool.runtime import forms
from lti_tool.web import audit_page, context, grading_answer, grading_items, grading_modes, grading_way
from lti_tool.web.errors import refuse
from lti_tool.web.grading_listing import ROWS, Place, listing
from lti_tool.web.grading_modes import ANSWERS, AUDIT, GROUPS, ITEMS, LED, SUGGESTIONS

#: Where the teacher is: the mode, her search, the open group or item, what is unfolded in it and how far, the selected
#: row, the open answer, and what she has skipped.
_PLACE = ("mode", "q", "group", "more", "upto", "at", "answer", "skip")
#: In place of a step's name, after an action that changed nothing.
NOTHING = "nothing"
#: In characters. Every word of a search is tried on every answer.
_LONGEST_SEARCH = 200


def place() -> Place:
    here = {name: request.args.get(name) for name in _PLACE}
    # A form's target is the key of its row, then that row's seal.
    target = request.form.get("target", here["at"] or "")
    here["at"] = target.partition(":")[0]
    return {name: value for name, value in here.items() if value}


def did(step: Decision | Edit | None) -> Place:
    """Has the next page say what was done."""
    return {"did": name_of(step) if step else NOTHING}


def board(question: Question, criterion: Criterion | None = None) -> Board:
    search = forms.plain(request.args.get("q", ""))
    return Board(context.db(), question, context.viewer(), search[:_LONGEST_SEARCH], criterion)


def act(question_id: int, action: Callable[[Question], Place | None], *, activity: bool = False) -> ResponseReturnValue:
    """Run a form's action under the question's lock, and first the activity's if asked. It returns where to go."""
    db = context.db()
    question = context.question(question_id)
    if activity:
        lock(db, question.activity, question)
    try:
        changes = action(question) or {}
    except (clashes.Unconfirmed, regrouping.Unconfirmed, rubric_edits.Unconfirmed) as unconfirmed:
        db.rollback()
        return render(question, asking=unconfirmed), 409
    except mark_edits.Overtaken as overtaken:
        refuse(overtaken)
        return render(question, overtaken=overtaken), 400
    except UserError as error:
        refuse(error)
        return render(question), 400
    context.commit()
    return context.go("grading.show", question_id=question_id, **place() | changes)


def posted_reply() -> decisions.Reply:
    """What she chose to do about a clash, if the form asked her."""
    return decisions.Reply(request.form.get("clash"), request.form.get("confirmed"))


def listed(shown: Board, mode: str) -> list[Group]:
    """The groups in the page's first column."""
    if mode == GROUPS:
        return shown.found + shown.clusters
    return shown.found if request.args.get("q") else shown.bands


def render(question: Question, asking: UserError | None = None, overtaken: mark_edits.Overtaken | None = None) -> str:
    """`asking` is what she must confirm before the form that she sent takes effect."""
    db = context.db()
    viewer = context.viewer()
    here = place()
    # Read before the answers: whatever happens in between then makes the page ask again.
    task = reanalysis.task_of(db, question)
    pulse = polling.pulse(db, question, task)
    history = History(db, question, viewer)
    undo, redo = history.next_steps()
    done = history.described(request.args.get("did", ""))
    modes = grading_modes.offered(question)
    mode = grading_modes.asked_for(question)
    way = next_step(db, question, viewer, grading_way.skipped(here), asking=mode == LED)
    if mode == LED and grading_way.starts_with_a_list(question, way) and "answer" not in request.form:
        mode = modes[0]
    view = _view(question, mode, way, here, done)
    tally = progress.tallies(db, [question.id], viewer).get(question.id, progress.Tally())
    return render_template(
        "grading.html",
        activity=question.activity,
        question=question,
        options=options_of(question),
        marks={mark.id: mark for mark in question.marks},
        mark_seen=mark_edits.seen,
        deletable=mark_edits.deletable(db, question.whole) if question.whole else (),
        task=task,
        pulse=pulse,
        graded=tally.graded,
        answered=tally.answers,
        way=way,
        modes=modes,
        mode=mode,
        place=here,
        upto=max(ROWS, request.args.get("upto", 0, type=int)),
        lapse=automatic_release.lapse(db, question),
        did=done,
        did_nothing=request.args.get("did") == NOTHING,
        asking=asking,
        overtaken=overtaken,
        colleagues=person_lookup.Labels(db),
        undo=undo,
        redo=redo,
        shortcuts=shortcuts.uses_shortcuts(db, viewer.person),
        Scope=Scope,
        **view,
    )


def _view(question: Question, mode: str, way: NextStep, here: Place, done: Step | None) -> dict[str, Any]:
    """`view` names the template. The others are its values."""
    # A sheet that was refused comes back, whatever the next step is by now.
    if mode == LED and (refused := grading_answer.posted_sheet(question)):
        return refused
    is_a_plain_search = mode == SUGGESTIONS and here.get("q")
    shows_suggestions = mode not in (AUDIT, GROUPS) and not is_a_plain_search
    # For those who may audit, an audit that is under way is the next step.
    leads_to_an_audit = mode == LED and not context.viewer().limited
    if shows_suggestions and not leads_to_an_audit and audits.is_blind(context.db(), question):
        # A suggestion that she saw now would sway her grades in the audit.
        return {"view": "blind"}
    if mode == LED:
        return _with_marks(question, grading_way.view(question, way, here))
    if mode == AUDIT:
        return _with_marks(question, audit_page.view(question))
    if mode == ANSWERS:
        return grading_answer.view(question, here, done)
    if mode == ITEMS:
        shown = board(question, grading_items.criterion_at(question, here, done))
        return grading_items.view(question, shown, here, done) | {"board": shown}
    return _listing(question, mode, here, done)


def _with_marks(question: Question, view: dict[str, Any]) -> dict[str, Any]:
    """The marks for a whole answer stand at the side, where they can be edited. That takes their board."""
    turn = view.get("turn")
    is_about_the_whole = turn.criterion.is_whole if turn else not question.has_rubric
    if "board" in view or not is_about_the_whole:
        return view
    return view | {"board": board(question, question.whole)}


def _listing(question: Question, mode: str, here: Place, done: Step | None) -> dict[str, Any]:
    shown = board(question)
    view = listing(shown, listed(shown, mode), here, done) | {"board": shown, "names": _names(shown, here)}
    if mode != GROUPS and not here.get("q"):
        view["histogram"] = suggestions.histogram(shown.all.entries)
    return view


def _names(shown: Board, here: Place) -> dict[int, str]:
    """Names stay hidden until the teacher unfolds a wording."""
    unfolded = shown.find(here["more"]) if "more" in here else None
    if unfolded is None or unfolded.scope != Scope.WORDING:
        return {}
    people = person_lookup.many(context.db(), (entry.person_id for entry in unfolded.entries))
    return {person.id: context.activity().name_of(person) for person in people}
