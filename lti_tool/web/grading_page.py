"""Rendering the grading page in each of its modes, and coming back to it after a form."""

from collections.abc import Callable
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.db.decisions import Decision, Scope
from lti_tool.db.edits import Edit
from lti_tool.db.locks import lock
from lti_tool.grading.marking import clashes, decisions, mark_edits, polling, reanalysis, regrouping, shortcuts
from lti_tool.grading.marking.board import Board, Group
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.undo_history import History, name_of
from lti_tool.grading.people import person_lookup
from lti_tool.grading.suggesting import audits, automatic_release, suggestions
from lti_tool.messages import UserError
from lti_tool.runtime import forms
from lti_tool.web import audit_page, context
from lti_tool.web.errors import refuse
from lti_tool.web.grading_listing import ROWS, Place, listing

#: Where the teacher is: the mode, her search, the open group, what is unfolded in it and how far, the selected row,
#: and how many wordings she has skipped in guided mode.
_PLACE = ("mode", "q", "group", "more", "upto", "at", "skip")
GROUPS = "groups"
SUGGESTIONS = "suggestions"
GUIDED = "guided"
AUDIT = "audit"
#: In the order of their tabs. The first that is on offer is the default.
MODES = (GROUPS, SUGGESTIONS, GUIDED, AUDIT)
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


def board(question: Question) -> Board:
    search = forms.plain(request.args.get("q", ""))
    return Board(context.db(), question, context.viewer(), search[:_LONGEST_SEARCH])


def act(question_id: int, action: Callable[[Question], Place | None], *, activity: bool = False) -> ResponseReturnValue:
    """Run a form's action under the question's lock, and first the activity's if asked. It returns where to go."""
    db = context.db()
    question = context.question(question_id)
    if activity:
        lock(db, question.activity, question)
    try:
        changes = action(question) or {}
    except (clashes.Unconfirmed, regrouping.Unconfirmed) as unconfirmed:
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


def listed(question: Question, shown: Board) -> list[Group]:
    """The groups in the page's first column."""
    if _mode(question) == GROUPS:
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
    shown = board(question)
    mode = _mode(question)

    if here.get("q") or mode == GROUPS:
        view = listing(shown, listed(question, shown), here, done)
    elif mode == AUDIT:
        view = audit_page.view(question)
    elif audits.is_blind(db, question):
        # A suggestion that she saw now would sway her grades in the audit.
        view = {"view": "blind"}
    elif mode == GUIDED:
        view = _guided(question, shown)
    else:
        view = listing(shown, listed(question, shown), here, done)
        view["histogram"] = suggestions.histogram(shown.all.entries)

    return render_template(
        "grading.html",
        activity=question.activity,
        question=question,
        options=options_of(question),
        marks={mark.id: mark for mark in question.marks},
        mark_seen=mark_edits.seen,
        task=task,
        pulse=pulse,
        board=shown,
        modes=_modes(question),
        mode=mode,
        place=here,
        upto=max(ROWS, request.args.get("upto", 0, type=int)),
        lapse=automatic_release.lapse(db, question),
        did=done,
        did_nothing=request.args.get("did") == NOTHING,
        asking=asking,
        overtaken=overtaken,
        colleagues={person.id: person.label for person in person_lookup.many(db, shown.all.colleagues)},
        names=_names(shown, here),
        quotable=shown.may_quote,
        undo=undo,
        redo=redo,
        shortcuts=shortcuts.uses_shortcuts(db, viewer.person),
        Scope=Scope,
        **view,
    )


def _modes(question: Question) -> list[str]:
    offered = list(MODES)
    if options_of(question).pipeline != "groups":
        offered.remove(GROUPS)
    if context.viewer().limited:
        offered.remove(AUDIT)
    return offered


def _mode(question: Question) -> str:
    offered = _modes(question)
    wanted = request.args.get("mode", "")
    return wanted if wanted in offered else offered[0]


def _names(shown: Board, here: Place) -> dict[int, str]:
    """Names stay hidden until the teacher unfolds a wording."""
    unfolded = shown.find(here["more"]) if "more" in here else None
    if unfolded is None or unfolded.scope != Scope.WORDING:
        return {}
    people = person_lookup.many(context.db(), (entry.person_id for entry in unfolded.entries))
    return {person.id: context.activity().name_of(person) for person in people}


def _guided(question: Question, shown: Board) -> dict[str, Any]:
    skipped = request.args.get("skip", 0, type=int)
    ungraded = [entry for entry in shown.all.entries if entry.mark_id is None]
    in_order = sorted(ungraded, key=lambda entry: (entry.rank is None, entry.rank, entry.certainty))
    wordings = list(dict.fromkeys(entry.wording for entry in in_order))
    asked = shown.all.wording(wordings[skipped % len(wordings)]) if wordings else None
    return {
        "view": "guided",
        "advice": any(entry.sure is not None for entry in shown.all.entries),
        "asked": asked,
        "hint": asked.entries[0] if asked else None,
        "skipped": skipped,
    }
