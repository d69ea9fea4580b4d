"""The grading page's views, and which of them a request asks for."""

from flask import request

from lti_tool.db.activities import Question
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.web import context

#: Whatever the next step is. An address that names no other view, group or search gets this.
LED = "led"
GROUPS = "groups"
SUGGESTIONS = "suggestions"
ITEMS = "items"
ANSWERS = "answers"
AUDIT = "audit"
#: These list the class, and keep still while she works down them: the model learns when she leaves.
LISTS = (GROUPS, SUGGESTIONS, ITEMS)


def offered(question: Question) -> list[str]:
    """In the order of their tabs. The first is a list."""
    modes = [ITEMS if question.has_rubric else SUGGESTIONS, ANSWERS]
    if not question.has_rubric and options_of(question).pipeline == "groups":
        modes.insert(0, GROUPS)
    if not context.viewer().limited:
        modes.append(AUDIT)
    return modes


def asked_for(question: Question) -> str:
    modes = offered(question)
    wanted = request.args.get("mode")
    is_searching = bool(request.args.get("q"))
    if wanted in modes and (wanted in LISTS or not is_searching):
        return wanted
    return modes[0] if is_searching or wanted in LISTS or "group" in request.args else LED
