"""Where a launch lands."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from lti_tool.grading.authoring import closing
from lti_tool.grading.marking import engine_settings, progress
from lti_tool.grading.release import releases
from lti_tool.grading.sources import pulled_sources
from lti_tool.grading.uploading import uploads
from lti_tool.jobs import tasks
from lti_tool.lms.claims import DESIGNER
from lti_tool.platforms import credentials
from lti_tool.translations import LANGUAGES
from lti_tool.web import context
from lti_tool.web.access import STAFF, STUDENT, open_to
from lti_tool.web.views import editor, onlookers, sources, student

pages = Blueprint("home", __name__)


@pages.get("/")
@open_to(STAFF, STUDENT, DESIGNER)
def show() -> ResponseReturnValue:
    visit = context.visit()
    if visit.role == STUDENT:
        return student.page() if visit.activity_id else student.land_on_results()
    if visit.role == DESIGNER:
        return onlookers.designers_home()
    if visit.beside:
        return render_template("button.html")
    if not visit.activity_id and not visit.deep_link:
        return sources.picker()
    if not visit.deep_link and uploads.awaits_file(context.db(), context.activity()) and not context.viewer().limited:
        return context.go("upload.show")
    if visit.deep_link or not (context.activity().questions or context.activity().pulled):
        return sources.picker() if credentials.starts_with_picker(visit.course.platform) else editor.show()
    return _overview()


def _overview() -> str:
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    return render_template(
        "overview.html",
        activity=activity,
        closed=closing.has_closed(activity),
        tallies=progress.tallies(db, activity.question_ids, staff),
        languages={question.id: engine_settings.question_of(question).language for question in activity.questions},
        language_names=LANGUAGES,
        states=releases.states(db, activity, staff),
        source=pulled_sources.of(db, activity),
        task=tasks.find(db, tasks.Kind.PULL, activity.id),
    )
