"""The student's form: what each box holds, when that was typed, and which questions the page showed."""

from flask import request

from lti_tool.db.activities import Activity
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.intake.drafts import Typed
from lti_tool.runtime import forms
from lti_tool.web.arrival import arrived_at

#: More than any time in milliseconds has. `int` refuses a text of thousands.
_MOST_DIGITS = 20


def origin_of(shown: Typed) -> str:
    """The hidden value by which a box that comes back unchanged keeps the time of its text."""
    return f"{fingerprint(shown.text)}-{shown.at}"


def prompts_of(activity: Activity) -> str:
    return fingerprint([(question.id, question.prompt) for question in activity.questions])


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
    origin = request.form.get(f"origin-{question_id}", origin_of(Typed()))
    seal, _, shown_at = origin.partition("-")
    if seal == fingerprint(text) and shown_at.isdecimal():
        return Typed(text, _within(int(shown_at[:_MOST_DIGITS]), arrived))
    return Typed(text, arrived)


def _within(moment: int, arrived: int) -> int:
    return min(max(moment, 0), arrived)
