"""Rendering the grading page in each of its modes, and coming back to it after a form."""

from collections.abc import Callable, Iterable
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.courses import Person
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Scope
from lti_tool.grading import audits, automatic, decisions, forms, graders, marks, suggestions, tasks
from lti_tool.grading.board import FOUND, Board, Group, holding
from lti_tool.grading.preferences import options_of
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.errors import refuse

#: Where the teacher is: the mode, her search, the open group, what is unfolded in it and how far, the selected row,
#: and how many wordings she has skipped in guided mode.
_PLACE = ("mode", "q", "group", "more", "upto", "at", "skip")
GROUPS, SUGGESTIONS, GUIDED, AUDIT = MODES = ("groups", "suggestions", "guided", "audit")
#: The rows that a group shows at first, shared among its subgroups.
ROWS = 150

Place = dict[str, Any]


def place() -> Place:
    here = {name: request.args.get(name) for name in _PLACE}
    here["at"] = request.form.get("target", here["at"] or "").partition(":")[0]
    return {name: value for name, value in here.items() if value}


def board(question: Question) -> Board:
    return Board(context.db(), question, context.viewer(), forms.plain(request.args.get("q", ""))[:200])


def act(question_id: int, action: Callable[[Question], Place | None], *, activity: bool = False) -> ResponseReturnValue:
    """Run a form's action under the question's lock, and first the activity's if asked. It returns where to go."""
    db, question = context.db(), context.question(question_id)
    if activity:
        lock(db, question.activity)
    lock(db, question)
    try:
        changes = action(question) or {}
    except UserError as error:
        refuse(error)
        return render(question), 400
    except decisions.Clash as clash:
        db.rollback()
        return render(question, clash), 409
    context.commit()
    return context.go("grading.show", question_id=question_id, **place() | changes)


def render(question: Question, clash: decisions.Clash | None = None) -> str:
    db, viewer, here = context.db(), context.viewer(), place()
    # Read before the answers: whatever happens in between then makes the page ask again.
    task = tasks.find(db, tasks.Kind.ANALYSE, question.id)
    pulse = graders.pulse(db, question, task)
    shown, options = board(question), options_of(question)
    modes = [m for m in MODES if (m != GROUPS or options.pipeline == "groups") and (m != AUDIT or not viewer.limited)]
    mode = here["mode"] if here.get("mode") in modes else modes[0]
    did = request.args.get("did", 0, type=int)
    effect = decisions.effect(db, question, viewer, did) if 0 < did < 10**9 else None
    audit = audits.latest(db, question)
    progress = audits.Progress(db, question, audit) if audit and mode != GROUPS else None

    if here.get("q") or mode == GROUPS:
        view = _listing(shown, shown.clusters if mode == GROUPS else [], here, effect)
    elif mode == AUDIT:
        view = _audit(question, shown, progress)
    elif progress and progress.under_way:
        view = {"view": "blind"}
    elif mode == GUIDED:
        view = _guided(question, shown)
    else:
        view = _listing(shown, shown.bands, here, effect) | {"histogram": suggestions.histogram(shown.all.entries)}

    undo, redo = decisions.next_reversals(db, question, viewer)
    colleagues = shown.all.colleagues
    return render_template(
        "grading.html",
        activity=question.activity,
        question=question,
        options=options,
        marks={mark.id: mark for mark in question.marks},
        holders=marks.holders(db, question) if viewer.limited else shown.all.marks,
        mark_seal=marks.seal,
        task=task,
        pulse=pulse,
        board=shown,
        modes=modes,
        mode=mode,
        place=here,
        audit=audit,
        progress=progress,
        effect=effect,
        clash=clash,
        colleagues={person.id: person.label for person in _people(colleagues)},
        quotable=_quotable(question, shown),
        undo=undo,
        redo=redo,
        shortcuts=graders.uses_shortcuts(db, viewer.person),
        Scope=Scope,
        **view,
    )


def _listing(shown: Board, groups: list[Group], here: Place, effect: decisions.Effect | None) -> dict[str, Any]:
    """The list of groups, with one open. Fills in `here`, so that the page's links and forms come back to it."""
    groups = shown.found + groups
    # After an undo or a redo the page goes to where that happened.
    if effect and "group" not in here and (row := holding(groups, effect.first_answer_id, effect.decision.scope)):
        here.update(group=row.key.partition("-")[0], at=row.key)
        if row.scope == Scope.ANSWER:
            here["more"] = row.key.rpartition("-")[0]
    wanted = here.get("group", FOUND if here.get("q") else None)
    unfinished = [group for group in groups if group.marks[None]]
    opened = next(iter([group for group in groups if group.key == wanted] + unfinished + groups), None)
    if opened is None or (wanted == FOUND and not shown.found):
        return {"view": "listing", "groups": groups}
    here["group"] = opened.key
    after = groups[[group.key for group in groups].index(opened.key) + 1 :]
    unfolded = shown.find(here.get("more", ""))
    # Names stay hidden until the teacher unfolds a wording.
    people = [entry.person_id for entry in unfolded.entries] if unfolded and unfolded.scope == Scope.WORDING else []
    return {
        "view": "listing",
        "groups": groups,
        "opened": opened,
        "selected": _selected(shown, opened, here.get("at", "")),
        "following": next((g for g in after + unfinished if g.marks[None] and g is not opened), None),
        "rows": ROWS,
        "upto": max(ROWS, request.args.get("upto", 0, type=int)),
        "names": {person.id: context.activity().name_of(person) for person in _people(people)},
    }


def _selected(shown: Board, opened: Group, at: str) -> str:
    """The row asked for. Else the group, unless its answers are unlike or only stragglers are left in it."""
    if f"{at}-".startswith(f"{opened.key}-") and (row := shown.find(at)) and row.scope:
        return at
    ungraded = opened.marks[None]
    if opened.scope and not opened.about.get("misfits") and not 0 < ungraded <= len(opened.entries) / 2:
        return opened.key
    parents = opened.parts if opened.scope == Scope.CLUSTER else [opened]
    wordings = [wording for parent in parents for wording in parent.parts]
    return next((wording for wording in wordings if wording.marks[None]), wordings[0]).key


def _guided(question: Question, shown: Board) -> dict[str, Any]:
    advice, skipped = suggestions.advise(context.db(), question), request.args.get("skip", 0, type=int)
    asked = advice and suggestions.next_to_ask(shown.all, advice, skipped)
    hints = advice.hints if advice else {}
    waiting = [hints.get(entry.wording) for entry in shown.all.entries if entry.mark_id is None]
    return {
        "view": "guided",
        "advice": advice,
        "asked": asked,
        "hint": hints.get(asked.entries[0].wording) if asked else None,
        "skipped": skipped,
        "waiting": [hint.suggestion if hint else "unsure" for hint in waiting],
    }


def _audit(question: Question, shown: Board, progress: audits.Progress | None) -> dict[str, Any]:
    db = context.db()
    if progress and progress.under_way:
        return {"view": "sample", "asked": progress.asked(context.viewer())}
    auditable = audits.population(db, question, shown.all.entries)
    return {
        "view": "audit",
        "auditable": sum(len(ids) for wordings in auditable.values() for ids in wordings.values()),
        "unsure": sum(entry.suggestion == "unsure" and not entry.mark_id for entry in shown.all.entries),
        "offers": audits.offers(auditable, progress.audit if progress else None) if auditable else [],
        "fitting": audits.fitting_marks(question, progress.audit) if progress else {},
        "releasing": automatic.allowed(db, question),
        "outdated": progress and progress.audit.basis != suggestions.basis(question),
    }


def _quotable(question: Question, shown: Board) -> Callable[[str | None], bool]:
    """The answer nearest to a suggestion may be by a student whom this viewer may not see."""
    if not context.viewer().limited:
        return bool
    return {*question.key, *(entry.text for entry in shown.all.entries)}.__contains__


def _people(ids: Iterable[int]) -> list[Person]:
    queries = (select(Person).where(Person.id.in_(batch)) for batch in batches(list(ids)))
    return [person for query in queries for person in context.db().scalars(query)]
