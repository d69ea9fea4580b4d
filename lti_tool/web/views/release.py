"""Previewing a release, making it, and following each delivery."""

from collections import defaultdict
from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.releases import DeliveryState
from lti_tool.grading.intake import pulled_rubrics
from lti_tool.grading.marking import rubric_edits
from lti_tool.grading.people import student_names
from lti_tool.grading.release import columns, previews, released, releases
from lti_tool.grading.sources import pulled_sources
from lti_tool.jobs import tasks
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id
from lti_tool.web.paging import Page

pages = Blueprint("release", __name__)

#: By the name of its button, what can be done about a delivery.
_ACTIONS = {
    "retry": releases.retry,
    "overwrite": releases.overwrite,
    "lifted": releases.overwrite,
    "reopen": releases.reopen,
    "keep": releases.keep,
}


def _look_at_the_gradebook() -> None:
    columns.look_again(context.db(), context.activity())
    context.commit()


@pages.get("/release")
@open_to(STAFF)
def preview(consequences: rubric_edits.Consequences | None = None) -> str:
    """`consequences` are those of taking the LMS's rubric, if she has asked for that."""
    db = context.db()
    activity = context.activity()
    zero = "zero" in request.args
    shown = previews.preview(db, activity, context.viewer(), missing_as_zero=zero)
    names = student_names.names(db, activity, context.viewer())
    held = defaultdict(list)
    for person_id in sorted(shown.held, key=names.__getitem__):
        held[shown.held[person_id]].append(names[person_id])
    page = Page.asked(len(shown.ready))
    listed = sorted(shown.ready, key=names.__getitem__)[page.start : page.stop]
    html = render_template(
        "release.html",
        activity=activity,
        source=pulled_sources.of(db, activity),
        preview=shown,
        rows=[(names[id_], shown.ready[id_], shown.scaled(shown.ready[id_])) for id_ in listed],
        page=page,
        zero=zero,
        consequences=consequences,
        held=held,
        outdated=sorted(names[person_id] for person_id in shown.outdated),
        marked_otherwise=sorted(names[person_id] for person_id in shown.marked_otherwise),
        may_erase_feedback=columns.may_erase_feedback(db, activity, shown.ready),
    )
    _look_at_the_gradebook()
    return html


@pages.post("/release")
@open_to(STAFF)
def release() -> ResponseReturnValue:
    zero = "zero" in request.args
    try:
        releases.release(context.db(), context.activity(), context.viewer(), request.form["seal"], missing_as_zero=zero)
    except UserError as error:
        refuse(error)
        return preview(), 400
    context.commit()
    return context.go(".deliveries")


@pages.post("/release/column")
@open_to(STAFF)
def choose_column() -> ResponseReturnValue:
    previewing = request.args.get("back") == "preview"
    try:
        columns.choose(context.db(), context.activity(), context.viewer(), request.form["column"], request.form["fit"])
    except UserError as error:
        refuse(error)
        page = preview() if previewing else deliveries()
        return page, 400
    context.commit()
    return context.go(".preview", zero=request.args.get("zero")) if previewing else context.go(".deliveries")


@pages.post("/release/rubric")
@open_to(STAFF)
def adopt_rubric() -> ResponseReturnValue:
    try:
        pulled_rubrics.adopt(context.db(), context.activity(), context.viewer(), request.form.get("confirmed"))
    except rubric_edits.Unconfirmed as asking:
        context.db().rollback()
        return preview(asking.consequences), 409
    context.commit()
    return context.go(".preview")


@pages.get("/deliveries")
@open_to(STAFF)
def deliveries() -> str:
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    states = releases.states(db, activity, staff)
    fit = columns.fit_of(db, activity)
    outdated = released.outdated(db, activity, staff)
    page = Page.asked(sum(states.values()))
    task = tasks.find(db, tasks.Kind.DELIVER, activity.id)
    # A run that only looks at the gradebook is nothing to wait for.
    sending = DeliveryState.WAITING in states or fit.resizing
    html = render_template(
        "deliveries.html",
        activity=activity,
        task=task if task and (sending or task.cause) else None,
        states=states,
        fit=fit,
        outdated=outdated,
        rows=released.listed(db, activity, staff, outdated, slice(page.start, page.stop)),
        arrived_otherwise=partial(released.arrived_otherwise, original=fit.original),
        source=pulled_sources.of(db, activity),
        page=page,
    )
    _look_at_the_gradebook()
    return html


@pages.post("/deliveries")
@open_to(STAFF)
def settle() -> ResponseReturnValue:
    for name, action in _ACTIONS.items():
        if name in request.form:
            action(context.db(), context.activity(), context.viewer(), posted_id(name))
            break
    context.commit()
    return context.go(".deliveries")
