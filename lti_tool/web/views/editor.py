"""Writing an activity's questions, when adding it to a course or later."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Activity
from lti_tool.grading.authoring import activities, closing, reuse
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.marking import examples
from lti_tool.grading.release import columns
from lti_tool.lms.deep_link import link_reply
from lti_tool.messages import UserError
from lti_tool.translations import LANGUAGES
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.editor_form import posted_draft
from lti_tool.web.errors import refuse
from lti_tool.web.ids import posted_id

pages = Blueprint("editor", __name__)


def _existing() -> Activity | None:
    return None if context.visit().deep_link else context.activity()


def _page(draft: Draft, undecided: columns.Undecided | None = None) -> str:
    db = context.db()
    activity = _existing()
    draft.questions = draft.questions or [QuestionDraft()]
    return render_template(
        "editor.html",
        activity=activity,
        draft=draft,
        undecided=undecided,
        languages=LANGUAGES,
        time_zones=closing.time_zones(),
        offered=[other for other in reuse.offered(db, context.visit().person) if other is not activity],
        examples=examples.counts(db, activity) if activity else {},
    )


@pages.get("/edit")
@open_to(STAFF)
def show() -> ResponseReturnValue:
    visit = context.visit()
    draft = activities.draft_of(visit.course, _existing(), visit.locale)
    if visit.deep_link:
        draft.title = visit.deep_link["settings"].get("title") or ""
    return _page(draft)


@pages.post("/edit")
@open_to(STAFF)
def save() -> ResponseReturnValue:
    db = context.db()
    visit = context.visit()
    activity = _existing()
    draft = posted_draft()
    if context.viewer().limited:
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
            activities.check_editor(db, activity, context.viewer())
            activities.save(db, activity, draft, visit.person)
            context.commit()
            return context.go("home.show")
        return _add_to_course(draft)
    except columns.Undecided as undecided:
        refuse(undecided)
        return _page(draft, undecided), 400
    except UserError as error:
        refuse(error)
        return _page(draft), 400


def _add_to_course(draft: Draft) -> str:
    visit = context.visit()
    tool = context.tool()
    activity = activities.create(context.db(), visit.course, draft, visit.person)
    url, reply = link_reply(
        tool.connection(visit.course.platform),
        visit.deep_link or {},
        tool.settings.launch_url,
        activity.uuid,
        activity.title,
        columns.order(context.db(), activity, request.form.get("column")),
    )
    context.commit()
    return render_template("deep_link.html", url=url, reply=reply)
