"""The picker of the LMS's own assignments and quizzes, and pulling one again."""

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.grading.launch import lms_permissions, visits
from lti_tool.grading.people import roles
from lti_tool.grading.sources import pulled_sources, routes
from lti_tool.lms.deep_link import picker_reply
from lti_tool.lms.sources import LONGEST_KEY
from lti_tool.web import context, picker_page
from lti_tool.web.access import STAFF, hand_over, open_to

pages = Blueprint("sources", __name__)


@pages.get("/sources")
@open_to(STAFF)
def picker() -> str:
    return picker_page.render()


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
    offer = next((choice for choice in choices if choice.key == key and not choice.refusal), None)
    roles.ask_again(db, visit.person)
    activity_id = pulled_sources.choose(db, visit.person, offer).id if offer else None
    branch = visits.branch(db, visit, activity_id)
    context.commit()
    url = url_for("home.show", visit_id=branch.id, open=None if offer else key[:LONGEST_KEY])
    return hand_over(branch.id, visit.storage_target, url, url)


@pages.post("/sources/link")
@open_to(STAFF)
def link() -> str:
    """Finish deep linking with a link that opens the picker."""
    tool = context.tool()
    visit = context.visit()
    connection = tool.connection(visit.course.platform)
    url, reply = picker_reply(connection, visit.deep_link or abort(404), tool.settings.launch_url)
    return render_template("deep_link.html", url=url, reply=reply)


@pages.post("/pull")
@open_to(STAFF)
def pull() -> ResponseReturnValue:
    db = context.db()
    activity = context.activity()
    source = pulled_sources.of(db, activity) or abort(404)
    if "column" in request.form:
        context.viewer().check_sees_everyone()
        routes.use_own_column(db, activity, source)
    else:
        if "original" in request.form:
            context.viewer().check_sees_everyone()
            routes.use_original(db, activity, source)
        pulled_sources.pull_again(db, source, context.visit().person)
    context.commit()
    return context.go("home.show")
