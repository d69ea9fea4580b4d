"""Writing an activity's questions, when adding it to a course or later."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Activity
from lti_tool.grading import activities
from lti_tool.grading.activities import Draft, QuestionDraft
from lti_tool.lms.deep_link import link_reply
from lti_tool.lms.families import ags_for
from lti_tool.messages import UserError
from lti_tool.translations import LANGUAGES
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("editor", __name__)


def _existing() -> Activity | None:
    return None if context.visit().deep_link else context.activity()


def _page(draft: Draft) -> str:
    draft.questions = draft.questions or [QuestionDraft()]
    return render_template("editor.html", activity=_existing(), draft=draft, languages=LANGUAGES)


def _posted() -> Draft:
    form = request.form
    columns = (form.getlist(name) for name in ("id", "prompt", "key", "points"))
    return Draft(
        title=form["title"],
        pipeline=form["pipeline"],
        language=form["language"],
        pass_percent=form["pass_percent"],
        revision=form.get("revision", 0, type=int),
        questions=[
            QuestionDraft(int(id_) if id_.isdecimal() else None, *rest) for id_, *rest in zip(*columns, strict=False)
        ],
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
    db, visit, draft = context.db(), context.visit(), _posted()
    if "add" in request.form:
        draft.questions.append(QuestionDraft())
        return _page(draft)
    try:
        if not visit.deep_link:
            activities.save(db, context.activity(), draft)
            context.commit()
            return context.go("home.show")
        activity, tool = activities.create(db, visit.course, draft), context.tool()
        url, reply = link_reply(
            tool.connection(visit.course.platform),
            visit.deep_link,
            tool.settings.launch_url,
            activity.uuid,
            activity.title,
            ags_for(visit.course.platform.family).column_maximum(activity.points),
        )
    except UserError as error:
        refuse(error)
        return _page(draft), 400
    context.commit()
    return render_template("deep_link.html", url=url, reply=reply)
