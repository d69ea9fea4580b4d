"""Writing an activity's questions, when adding it to a course or later."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Activity
from lti_tool.grading.authoring import activities, closing, editing, reuse
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.marking import examples
from lti_tool.grading.release import columns, released
from lti_tool.lms.claims import DESIGNER
from lti_tool.messages import UserError
from lti_tool.translations import LANGUAGES
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.adding import add_to_course
from lti_tool.web.editor_form import posted_draft
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id

pages = Blueprint("editor", __name__)


def _existing() -> Activity | None:
    return None if context.visit().deep_link else context.activity()


def _page(draft: Draft, undecided: columns.Undecided | None = None, rivals: Sequence[editing.Rival] = ()) -> str:
    db = context.db()
    activity = _existing()
    draft.questions = draft.questions or [QuestionDraft()]
    return render_template(
        "editor.html",
        activity=activity,
        draft=draft,
        undecided=undecided,
        rivals=rivals,
        past=closing.PAST,
        released=len(released.recipients(db, activity)) if activity and not context.viewer().limited else 0,
        languages=LANGUAGES,
        time_zones=closing.time_zones(),
        offered=[other for other in reuse.offered(db, context.visit().person) if other is not activity],
        examples=examples.counts(db, activity) if activity else {},
    )


@pages.get("/edit")
@open_to(STAFF, DESIGNER)
def show() -> ResponseReturnValue:
    visit = context.visit()
    draft = activities.draft_of(visit.course, _existing(), visit.locale)
    draft.opened = editing.opened(draft)
    if visit.deep_link:
        draft.title = visit.deep_link["settings"].get("title") or ""
    return _page(draft)


@pages.post("/edit")
@open_to(STAFF, DESIGNER)
def save() -> ResponseReturnValue:
    db = context.db()
    visit = context.visit()
    activity = _existing()
    draft = posted_draft()
    if context.viewer().limited or visit.role == DESIGNER:
        draft.language = None
    try:
        if "add" in request.form:
            draft.questions.append(QuestionDraft())
            return _page(draft)
        if "reuse" in request.form:
            original = reuse.find(db, visit.person, posted_id("original"))
            adding = not (activity and activity.pulled)
            activities.borrow(draft, original, visit.locale, with_examples="examples" in request.form, adding=adding)
            return _page(draft)
        if activity:
            editing.save(db, activity, draft, context.viewer(), visit.locale)
            context.commit()
            return context.go("home.show")
        return add_to_course(lambda: activities.create(db, visit.course, draft, visit.person))
    except editing.Overtaken as overtaken:
        refuse(overtaken)
        return _page(draft, rivals=overtaken.rivals), 409
    except columns.Undecided as undecided:
        refuse(undecided)
        return _page(draft, undecided), 400
    except UserError as error:
        refuse(error)
        return _page(draft), 400
