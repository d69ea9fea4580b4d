"""Ending a deep-linking launch: the activity is made, and the LMS is asked to link to it."""

from collections.abc import Callable

from flask import abort, render_template, request

from lti_tool.db.activities import Activity
from lti_tool.grading.authoring import additions
from lti_tool.lms.deep_link import link_reply
from lti_tool.web import context

#: As many bytes as a uuid has.
_UUID_BYTES = 16


def add_to_course(create: Callable[[], Activity]) -> str:
    visit = context.visit()
    tool = context.tool()
    deep_link = visit.deep_link or abort(404)
    # The same form from the same launch, as by a double click, names the same activity.
    form = sorted(request.form.lists())
    uuid = tool.vault.derive(f"activity {visit.id} {form}")[:_UUID_BYTES].hex()
    activity, maximum = additions.add_once(context.db(), visit.course, uuid, create, request.form.get("column"))
    connection = tool.connection(visit.course.platform)
    url, reply = link_reply(connection, deep_link, tool.settings.launch_url, activity.uuid, activity.title, maximum)
    context.commit()
    return render_template("deep_link.html", url=url, reply=reply)
