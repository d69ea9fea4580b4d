"""The teacher's replies to students who asked for a second look."""

from collections.abc import Callable

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.grading.people import person_lookup
from lti_tool.grading.release import look_states, second_looks
from lti_tool.messages import UserError
from lti_tool.web import context, paging
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id

pages = Blueprint("second_looks", __name__)


@pages.app_template_global()
def second_look_counts() -> dict[str, int]:
    return look_states.counts(context.db(), context.activity(), context.viewer())


@pages.get("/second-looks")
@open_to(STAFF)
def show() -> str:
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    page = paging.Page.asked(sum(second_look_counts().values()))
    unreleased = second_looks.unreleased(db, activity, staff)
    return render_template(
        "second_looks.html",
        activity=activity,
        requests=look_states.listed(db, activity, staff, page.start, page.stop),
        page=page,
        unreleased=unreleased,
        people=person_lookup.many(db, sorted(unreleased.ready)[: paging.SIZE]),
        most=second_looks.MOST_CHARS,
    )


def _act(action: Callable[[], None], anchor: str | None = None) -> ResponseReturnValue:
    try:
        action()
    except UserError as error:
        refuse(error)
        return show(), 400
    context.commit()
    return context.go(".show", _anchor=anchor)


@pages.post("/second-looks/<id:look_id>")
@open_to(STAFF)
def reply(look_id: int) -> ResponseReturnValue:
    db = context.db()
    staff = context.viewer()
    form = request.form
    look = second_looks.find(db, context.activity(), staff, look_id) or abort(404)
    if "mark" in form:
        return _act(lambda: second_looks.agree(db, look, staff, posted_id("mark"), form.get("seen")), f"look-{look_id}")
    if "seal" in form:
        return _act(lambda: second_looks.extend(db, look, staff, form["seal"]))
    return _act(lambda: second_looks.decline(db, look, staff, form["note"]))


@pages.post("/second-looks/release")
@open_to(STAFF)
def release() -> ResponseReturnValue:
    return _act(lambda: second_looks.release(context.db(), context.activity(), context.viewer(), request.form["seal"]))
