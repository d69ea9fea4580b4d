"""Downloads of an activity's grades. Each is a posted form, since a frame may have no cookie to send with a link."""

import re
from io import BytesIO

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from lti_tool.grading.release import exports, spreadsheet
from lti_tool.lms.families import family_named
from lti_tool.messages import UserError
from lti_tool.translations import LANGUAGES
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse
from lti_tool.web.language import language

pages = Blueprint("exports", __name__)

#: The characters of a title that go into a file's name. File systems limit its length.
_LONGEST_STEM = 60


def _download(content: bytes, ending: str) -> ResponseReturnValue:
    words = re.findall(r"\w+", context.activity().title)
    stem = "-".join(words)[:_LONGEST_STEM] or "groupgrade"
    return send_file(BytesIO(content), as_attachment=True, download_name=f"{stem}{ending}")


@pages.errorhandler(UserError)
def _refused(error: UserError) -> ResponseReturnValue:
    refuse(error)
    return show(), 400


@pages.get("/export")
@open_to(STAFF)
def show() -> str:
    db = context.db()
    activity = context.activity()
    staff = context.viewer()
    family = family_named(activity.course.platform.family)
    grades = exports.canvas_grades(db, activity, staff) if family.imports_gradebook_csv else []
    return render_template(
        "exports.html",
        activity=activity,
        family=family,
        worksheets=exports.worksheets(db, activity, staff),
        canvas_ready=len(grades),
        out_of=max((total.maximum for _, total in grades), default=activity.points),
        languages=LANGUAGES,
    )


@pages.post("/export/results")
@open_to(STAFF)
def results() -> ResponseReturnValue:
    return _download(spreadsheet.results_file(context.db(), context.activity(), context.viewer(), language()), ".xlsx")


@pages.post("/export/worksheet/<id:question_id>")
@open_to(STAFF)
def worksheet(question_id: int) -> ResponseReturnValue:
    question = context.question(question_id)
    spoken = request.form.get("language", language())
    if spoken not in LANGUAGES:
        abort(400)
    content = exports.worksheet_file(
        context.db(), question, context.viewer(), spoken, replace="replace" in request.form
    )
    return _download(content, f"-moodle-{question.position + 1}.csv")


@pages.post("/export/canvas")
@open_to(STAFF)
def canvas() -> ResponseReturnValue:
    form = request.form
    staff = context.viewer()
    content = exports.canvas_file(
        context.db(), context.activity(), staff, form["title"], form["out_of"], missing_as_zero="missing" in form
    )
    return _download(content, "-canvas.csv")
