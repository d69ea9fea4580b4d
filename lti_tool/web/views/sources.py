"""The picker of the LMS's own assignments and quizzes, and pulling one again."""

from flask import Blueprint, abort, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.grading.launch import lms_permissions, visits
from lti_tool.grading.people import roles
from lti_tool.grading.sources import pulled_sources
from lti_tool.jobs import tasks
from lti_tool.lms.deep_link import picker_reply
from lti_tool.platforms import credentials
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.views.lti import hand_over

pages = Blueprint("sources", __name__)

#: These show nobody's work.
_UNGATED = ("sources.picker", "sources.choose", "sources.check", "consent.ask")


@pages.before_app_request
def gate() -> ResponseReturnValue | None:
    """Runs after `access.guard`, for every page of an activity."""
    visit = g.get("visit")
    if not visit or visit.role != STAFF or request.endpoint in _UNGATED or lms_permissions.covers(context.db(), visit):
        return None
    return _page(gated=True), 200 if request.endpoint == "home.show" else 403


def _page(*, gated: bool = False) -> str:
    db = context.db()
    visit = context.visit()
    platform = visit.course.platform
    task = tasks.find(db, tasks.Kind.PERMISSIONS, visit.person_id)
    clearance = None if gated else lms_permissions.of(db, visit)
    if not platform.encrypted_secret:
        state = "unset"
    elif credentials.needs_consent(db, platform, visit.person):
        state = "consent"
    elif clearance:
        state = "ready"
    else:
        state = "checking" if task and task.busy else "refused"
    return render_template(
        "picker.html",
        activity=context.activity() if gated else None,
        state=state,
        task=task,
        offers=pulled_sources.choices(db, visit.course_id, clearance, pullable=state == "ready"),
        wanted=request.args.get("open"),
        may_write=not gated and (visit.deep_link or (visit.activity_id and not context.activity().questions)),
    )


@pages.get("/sources")
@open_to(STAFF)
def picker() -> str:
    return _page()


@pages.post("/sources/check")
@open_to(STAFF)
def check() -> ResponseReturnValue:
    roles.ask_again(context.db(), context.visit().person)
    context.commit()
    return context.go("home.show")


@pages.post("/sources")
@open_to(STAFF)
def choose() -> ResponseReturnValue:
    """Each choice gets a visit of its own, so that two tabs never mix."""
    db = context.db()
    visit = context.visit()
    key = request.form["key"]
    choices = pulled_sources.choices(db, visit.course_id, lms_permissions.of(db, visit), pullable=True)
    offer = next((choice for choice in choices if choice.key == key), None)
    roles.ask_again(db, visit.person)
    branch = visits.branch(db, visit, pulled_sources.choose(db, visit.person, offer).id if offer else None)
    context.commit()
    url = url_for("home.show", visit_id=branch.id, open=None if offer else key[:100])
    return hand_over(branch.id, visit.storage_target, url, url)


@pages.post("/sources/link")
@open_to(STAFF)
def link() -> str:
    """Finish deep linking with a link that opens the picker."""
    tool, visit = context.tool(), context.visit()
    connection = tool.connection(visit.course.platform)
    url, reply = picker_reply(connection, visit.deep_link or abort(404), tool.settings.launch_url)
    return render_template("deep_link.html", url=url, reply=reply)


@pages.post("/pull")
@open_to(STAFF)
def pull() -> ResponseReturnValue:
    db, activity = context.db(), context.activity()
    source = pulled_sources.of(db, activity) or abort(404)
    if "column" in request.form:
        context.viewer().check_sees_everyone()
        pulled_sources.use_own_column(activity, source)
    else:
        pulled_sources.pull_again(db, source, context.visit().person)
    context.commit()
    return context.go("home.show")
