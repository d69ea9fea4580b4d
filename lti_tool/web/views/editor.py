"""Writing an activity's questions, when adding it to a course or later."""

import re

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
from lti_tool.web.errors import refuse
from lti_tool.web.ids import IdConverter, posted_id

pages = Blueprint("editor", __name__)


def _existing() -> Activity | None:
    return None if context.visit().deep_link else context.activity()


def _page(draft: Draft, undecided: columns.Undecided | None = None) -> str:
    db, activity = context.db(), _existing()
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


def _id(text: str) -> int | None:
    return int(text) if re.fullmatch(IdConverter.regex, text) else None


def _posted() -> Draft:
    form = request.form
    fields = (form.getlist(name) for name in ("id", "prompt", "key", "points"))
    return Draft(
        title=form["title"],
        pipeline=form["pipeline"],
        language=form.get("language"),
        revision=form.get("revision", 0, type=int),
        closes=form.get("closes"),
        time_zone=form.get("time_zone", "UTC"),
        questions=[
            QuestionDraft(
                _id(id_),
                prompt,
                key,
                points,
                original_id=posted_id(f"original-{index}"),
                with_examples=f"with-examples-{index}" in form,
                drop_examples=f"drop-examples-{index}" in form,
            )
            for index, (id_, prompt, key, points) in enumerate(zip(*fields, strict=False))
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
    db, visit, activity, draft = context.db(), context.visit(), _existing(), _posted()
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
    visit, tool = context.visit(), context.tool()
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
