"""What a view can reach during a request."""

from flask import abort, current_app, g, redirect, url_for
from sqlalchemy.orm import Session
from werkzeug import Response

from lti_tool.db.activities import Activity, Question
from lti_tool.db.courses import Visit
from lti_tool.grading.launch import launch_lookup
from lti_tool.grading.people.visibility import Viewer, viewer_of
from lti_tool.jobs import tasks
from lti_tool.runtime.tool import Tool


def tool() -> Tool:
    shared: Tool = current_app.extensions["groupgrade"]
    return shared


def db() -> Session:
    if "db" not in g:
        g.db = tool().session()
    session: Session = g.db
    return session


def close_db(_: BaseException | None) -> None:
    if session := g.pop("db", None):
        session.close()


def visit() -> Visit:
    current: Visit = g.visit
    return current


def activity() -> Activity:
    """The one activity that this visit opened."""
    return launch_lookup.activity(db(), visit()) or abort(404)


def viewer() -> Viewer:
    """The member of staff who made this request, with whom she may see in its activity."""
    if "viewer" not in g:
        g.viewer = viewer_of(db(), visit().person, launch_lookup.activity(db(), visit()))
    found: Viewer = g.viewer
    return found


def question(question_id: int) -> Question:
    return next((own for own in activity().questions if own.id == question_id), None) or abort(404)


def commit() -> None:
    tasks.commit(tool(), db())


def go(endpoint: str, **values: object) -> Response:
    return redirect(url_for(endpoint, **values), 303)  # type: ignore[arg-type]
