"""The student's form: what each box holds, when that was typed, and which questions the page showed."""

from hashlib import blake2s

from flask import request

from lti_tool.db.activities import Activity
from lti_tool.grading.intake.drafts import Typed
from lti_tool.runtime import forms
from lti_tool.web.arrival import arrived_at


def origin_of(shown: Typed) -> str:
    """The hidden value by which a box that comes back unchanged keeps the time of its text."""
    return f"{_digest(shown.text)}-{shown.at}"


def prompts_of(activity: Activity) -> str:
    return _digest(repr([(question.id, question.prompt) for question in activity.questions]))


def questions_changed(activity: Activity) -> bool:
    """Whether the form was made from other questions than today's."""
    shown = request.values.get("prompts")
    return shown is not None and shown != prompts_of(activity)


def posted_texts(activity: Activity) -> dict[int, Typed]:
    """By question id. A page that was opened before a question was removed still has a box for it."""
    ids = [question.id for question in (*activity.questions, *activity.removed_questions)]
    return {question_id: _posted(question_id) for question_id in ids if f"answer-{question_id}" in request.form}


def _posted(question_id: int) -> Typed:
    text = forms.plain(request.form[f"answer-{question_id}"])
    arrived = round(arrived_at().timestamp() * 1000)
    # The page's script says when a box was last typed in. That only orders her own texts, and meets no deadline.
    typed_at = request.form.get(f"typed-{question_id}", type=int)
    if typed_at is not None:
        return Typed(text, _within(typed_at, arrived))
    digest, _, shown_at = request.form.get(f"origin-{question_id}", origin_of(Typed())).partition("-")
    if digest == _digest(text) and shown_at.isdecimal():
        return Typed(text, _within(int(shown_at[:20]), arrived))
    return Typed(text, arrived)


def _within(moment: int, arrived: int) -> int:
    return min(max(moment, 0), arrived)


def _digest(text: str) -> str:
    return blake2s(text.encode(), digest_size=8).hexdigest()
