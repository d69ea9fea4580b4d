"""What the audit's forms do. The grading page shows them."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.grading.suggesting import acceptance, audit_progress, audits, automatic_release
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.grading_listing import Place
from lti_tool.web.grading_modes import AUDIT
from lti_tool.web.grading_page import act, did, posted_reply
from lti_tool.web.ids import posted_id

pages = Blueprint("audit", __name__)


@pages.post("/questions/<id:question_id>/audit")
@open_to(STAFF)
def start(question_id: int) -> ResponseReturnValue:
    def draw(question: Question) -> None:
        audits.start(context.db(), question, context.viewer(), posted_id("effort") or 0)

    return act(question_id, draw)


@pages.post("/questions/<id:question_id>/audit/stop")
@open_to(STAFF)
def stop(question_id: int) -> ResponseReturnValue:
    def end(question: Question) -> None:
        audits.stop(context.db(), question, context.viewer(), posted_id("audit"))

    return act(question_id, end)


@pages.post("/questions/<id:question_id>/audit/decisions")
@open_to(STAFF)
def decide(question_id: int) -> ResponseReturnValue:
    def give(question: Question) -> Place:
        target = request.form.get("target", "")
        made = audits.decide(context.db(), question, context.viewer(), target, posted_id("mark"), posted_reply())
        progress = audit_progress.latest(context.db(), question)
        # Before she is led back to doubts, she is told why.
        detour = {"mode": AUDIT} if progress and progress.failed else {}
        return did(made) | {"at": None} | detour

    return act(question_id, give)


@pages.post("/questions/<id:question_id>/audit/acceptance")
@open_to(STAFF)
def accept(question_id: int) -> ResponseReturnValue:
    def take(question: Question) -> Place:
        author = context.viewer()
        progress = audits.passed(context.db(), question, author, posted_id("audit"))
        return did(acceptance.accept(progress, author, request.form.get("seal", "")))

    return act(question_id, take)


@pages.post("/questions/<id:question_id>/audit/automatic")
@open_to(STAFF)
def set_automatic(question_id: int) -> ResponseReturnValue:
    def switch(question: Question) -> None:
        db = context.db()
        author = context.viewer()
        if "off" in request.form:
            automatic_release.switch_off(db, question, author)
        else:
            progress = audits.passed(db, question, author, posted_id("audit"))
            automatic_release.allow(progress, author)

    return act(question_id, switch)
