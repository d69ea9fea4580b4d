"""What the audit's forms do. The grading page shows them."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from lti_tool.db.activities import Question
from lti_tool.grading import audits, automatic, board, decisions
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to
from lti_tool.web.grading_page import AUDIT, Place, act
from lti_tool.web.ids import posted_id

pages = Blueprint("audit", __name__)


@pages.post("/questions/<id:question_id>/audit")
@open_to(STAFF)
def start(question_id: int) -> ResponseReturnValue:
    def draw(question: Question) -> Place:
        audits.start(context.db(), question, context.viewer(), posted_id("effort") or 0)
        return {"mode": AUDIT}

    return act(question_id, draw)


@pages.post("/questions/<id:question_id>/audit/stop")
@open_to(STAFF)
def stop(question_id: int) -> ResponseReturnValue:
    def end(question: Question) -> None:
        audits.check_auditor(context.viewer())
        audit = audits.latest(context.db(), question)
        if audit and audit.id == posted_id("audit") and audits.Progress(context.db(), question, audit).under_way:
            audit.stopped = True

    return act(question_id, end)


@pages.post("/questions/<id:question_id>/audit/decisions")
@open_to(STAFF)
def decide(question_id: int) -> ResponseReturnValue:
    def give(question: Question) -> Place:
        db, author = context.db(), context.viewer()
        audits.check_auditor(author)
        audit = audits.latest(db, question)
        asked = audits.Progress(db, question, audit).asked(author) if audit else None
        group, mark_id = board.sealed(asked, request.form.get("target", "")), posted_id("mark")
        if request.form.get("clash") == decisions.KEEP:
            # The sample needs a verdict on this wording, and she has chosen to adopt her colleague's.
            mark_id = next((entry.mark_id for entry in group.entries if entry.colleague_id), mark_id)
        on_clash = decisions.REPLACE if "clash" in request.form else None
        made = decisions.decide(db, question, author, group, mark_id, on_clash)
        return {"mode": AUDIT, "did": made and made.id, "at": None}

    return act(question_id, give)


@pages.post("/questions/<id:question_id>/audit/acceptance")
@open_to(STAFF)
def accept(question_id: int) -> ResponseReturnValue:
    def take(question: Question) -> Place:
        author, suggestion = context.viewer(), "pass" if "pass" in request.form else "fail"
        progress = audits.finished(context.db(), question, author, posted_id("audit"))
        made = audits.accept(progress, author, suggestion, posted_id(suggestion))
        return {"did": made and made.id}

    return act(question_id, take)


@pages.post("/questions/<id:question_id>/audit/automatic")
@open_to(STAFF)
def set_automatic(question_id: int) -> ResponseReturnValue:
    def switch(question: Question) -> None:
        db, author = context.db(), context.viewer()
        if "off" in request.form:
            automatic.forbid(db, question)
        else:
            progress = audits.finished(db, question, author, posted_id("audit"))
            automatic.allow(progress, author, posted_id("pass"), posted_id("fail"))

    return act(question_id, switch)
