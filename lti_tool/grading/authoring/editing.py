"""Saving the editor's form over an activity that may have changed since the form was opened.

The form carries a fingerprint of each field as it was opened. What she left alone follows the activity, what she
changed is saved, and only a field that both changed needs her word.
"""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.locks import lock
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.authoring import activities
from lti_tool.grading.authoring.activities import Draft, QuestionDraft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms

#: The time zone is part of "closes": a time means nothing without it, and the page fills one in by itself.
_ACTIVITY_FIELDS = ("title", "pipeline", "closes")
_QUESTION_FIELDS = ("prompt", "key", "points")


@dataclass(frozen=True)
class Rival:
    """What someone else put in a field that she changed too."""

    holder: Draft | QuestionDraft
    name: str
    value: str


class Overtaken(UserError):
    """The draft has caught up with everything else, so saving it again replaces only these."""

    def __init__(self, rivals: list[Rival]) -> None:
        super().__init__(N_("Someone changed the same thing while you were editing. Save again to replace theirs."))
        self.rivals = rivals


def opened(draft: Draft) -> dict[str, str]:
    """The `Draft.opened` of a form that starts from this draft."""
    holders: list[Draft | QuestionDraft] = [draft, *(entry for entry in draft.questions if entry.id)]
    return {_place(holder, name): _seal(holder, name) for holder in holders for name in _fields(holder)}


def save(db: Session, activity: Activity, draft: Draft, editor: Viewer, locale: str) -> None:
    if draft.language:
        lock(db, activity.course)
    lock(db, activity)
    activities.check_editor(db, activity, editor)
    if draft.opened or draft.revision != activity.revision:
        rivals = _catch_up(draft, activities.draft_of(activity.course, activity, locale))
        if rivals:
            raise Overtaken(rivals)
    activities.save(db, activity, draft, editor.person)


def _catch_up(draft: Draft, current: Draft) -> list[Rival]:
    """Bring the draft up to date with the `current` one. Returns the fields in which the two disagree."""
    rivals = _merge(draft, current, draft.opened)
    stored_ids = {stored.id for stored in current.questions}
    # A question that someone removed stays only if she has changed it, as a new one.
    for entry in list(draft.questions):
        if entry.id and entry.id not in stored_ids:
            if all(_is_as_opened(entry, name, draft.opened) for name in _QUESTION_FIELDS):
                draft.questions.remove(entry)
            entry.id = None
    for stored in current.questions:
        if own := _counterpart(draft, stored):
            own.id = stored.id
            rivals += _merge(own, stored, draft.opened)
        elif _place(stored, "prompt") not in draft.opened:
            draft.questions.append(stored)
    draft.revision = current.revision
    draft.opened = opened(current)
    return rivals


def _counterpart(draft: Draft, stored: QuestionDraft) -> QuestionDraft | None:
    """A new question of hers is in the activity already when the form is sent twice."""
    same_id = [entry for entry in draft.questions if entry.id == stored.id]
    if same_id or _place(stored, "prompt") in draft.opened:
        return next(iter(same_id), None)
    new = (entry for entry in draft.questions if entry.id is None)
    return next((entry for entry in new if _seal(entry, "prompt") == _seal(stored, "prompt")), None)


def _merge(own: Draft | QuestionDraft, stored: Draft | QuestionDraft, seals: dict[str, str]) -> list[Rival]:
    rivals = []
    for name in _fields(own):
        if getattr(own, name) is None or _seal(own, name) == _seal(stored, name):
            continue
        if _is_as_opened(own, name, seals):
            for taken in (name, "time_zone") if name == "closes" else (name,):
                setattr(own, taken, getattr(stored, taken))
        elif not _is_as_opened(stored, name, seals):
            rivals.append(Rival(own, name, _text(stored, name)))
    return rivals


def _text(holder: Draft | QuestionDraft, name: str) -> str:
    text = forms.plain(getattr(holder, name) or "")
    if isinstance(holder, Draft) and name == "closes" and text:
        return f"{text.replace('T', ' ')} {holder.time_zone}"
    return text


def _is_as_opened(holder: Draft | QuestionDraft, name: str, seals: dict[str, str]) -> bool:
    return seals.get(_place(holder, name)) == _seal(holder, name)


def _fields(holder: Draft | QuestionDraft) -> tuple[str, ...]:
    return _ACTIVITY_FIELDS if isinstance(holder, Draft) else _QUESTION_FIELDS


def _place(holder: Draft | QuestionDraft, name: str) -> str:
    return name if isinstance(holder, Draft) else f"{name}-{holder.id}"


def _seal(holder: Draft | QuestionDraft, name: str) -> str:
    """Alike for values that are saved alike."""
    text = _text(holder, name)
    if name == "points":
        return fingerprint(forms.parsed_number(text) or text)
    if name == "key":
        return fingerprint([line for line in dict.fromkeys(map(str.strip, text.splitlines())) if line])
    return fingerprint(text)
