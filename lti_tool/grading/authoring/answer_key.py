"""Changing a question's key from the grading page."""

from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.grading.authoring import activities
from lti_tool.grading.marking import reanalysis
from lti_tool.grading.marking.groups import Group
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import automatic_release
from lti_tool.messages import N_, UserError


def add(db: Session, question: Question, author: Viewer, group: Group) -> None:
    """The caller holds the activity's lock, then the question's, here and below."""
    if any(entry.attached for entry in group.entries):
        raise UserError(N_("An answer with a picture or a file cannot be an accepted answer."))
    text = " ".join(group.text.split())
    if not text:
        raise UserError(N_("A blank cannot be an accepted answer."))
    _set(db, question, author, [*question.key, text])


def remove(db: Session, question: Question, author: Viewer, text: str) -> None:
    _set(db, question, author, [entry for entry in question.key if entry != text])


def _set(db: Session, question: Question, author: Viewer, entries: list[str]) -> None:
    author.check_sees_everyone()
    key = activities.key_of("\n".join(entries), question.key)
    if key == question.key:
        return
    with reanalysis.if_changed(db, [question]), automatic_release.ends_if_changed(db, [question]):
        question.key = key
        # An editor that was opened before this would otherwise save the old key over it.
        question.activity.revision += 1
