"""Previewing a release, making it, and following each delivery."""

from collections import defaultdict

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import case, select
from sqlalchemy.orm import joinedload

from lti_tool.db.courses import Person
from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading import releases, sources, tasks
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id
from lti_tool.web.paging import Page

pages = Blueprint("release", __name__)

_FIRST: dict[str, int] = {DeliveryState.CONFLICT: 0, DeliveryState.FAILED: 1}
_NEEDING_HER_FIRST = case(_FIRST, value=Delivery.state, else_=2)


@pages.get("/release")
@open_to(STAFF)
def preview() -> str:
    db, activity, zero = context.db(), context.activity(), "zero" in request.args
    shown = releases.preview(db, activity, context.viewer(), missing_as_zero=zero)
    people = db.scalars(select(Person).filter_by(course_id=activity.course_id))
    names = {p.id: activity.name_of(p) for p in people if p.id in shown.ready or p.id in shown.held}
    students = sorted((names[person_id], person_id) for person_id in shown.ready)
    held = defaultdict(list)
    for person_id in sorted(shown.held, key=names.__getitem__):
        held[shown.held[person_id]].append(names[person_id])
    page = Page.asked(len(students))
    rows = [(name, shown.ready[id_]) for name, id_ in students[page.start : page.stop]]
    values = {"preview": shown, "rows": rows, "page": page, "zero": zero, "held": held}
    return render_template("release.html", activity=activity, source=sources.of(db, activity), **values)


@pages.post("/release")
@open_to(STAFF)
def release() -> ResponseReturnValue:
    author, seal = context.viewer(), request.form["seal"]
    try:
        releases.release(context.db(), context.activity(), author, seal, missing_as_zero="zero" in request.args)
    except UserError as error:
        refuse(error)
        return preview(), 400
    context.commit()
    return context.go(".deliveries")


@pages.get("/deliveries")
@open_to(STAFF)
def deliveries() -> str:
    db, activity, staff = context.db(), context.activity(), context.viewer()
    task = tasks.find(db, tasks.Kind.DELIVER, activity.id)
    states = releases.states(db, activity, staff)
    page = Page.asked(sum(states.values()))
    ordered = releases.latest_deliveries(activity, staff).order_by(_NEEDING_HER_FIRST, Delivery.person_id)
    ordered = ordered.options(joinedload(Delivery.person))
    if activity.anonymous:
        # The roster's order would give the names away.
        rows = sorted(db.scalars(ordered), key=lambda row: (_FIRST.get(row.state, 2), activity.name_of(row.person)))
        rows = rows[page.start : page.stop]
    else:
        rows = list(db.scalars(ordered.slice(page.start, page.stop)))
    return render_template("deliveries.html", activity=activity, task=task, states=states, rows=rows, page=page)


@pages.post("/deliveries")
@open_to(STAFF)
def settle() -> ResponseReturnValue:
    db, activity, staff = context.db(), context.activity(), context.viewer()
    if "retry" in request.form:
        releases.retry(db, activity, staff, posted_id("retry"))
    else:
        overwrite = "overwrite" in request.form
        releases.resolve(db, activity, staff, posted_id("overwrite" if overwrite else "keep"), overwrite=overwrite)
    context.commit()
    return context.go(".deliveries")
