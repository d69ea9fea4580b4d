"""What an incoming text is to the versions of an answer that are already stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.answers import Answer
from lti_tool.db.database import batches
from lti_tool.db.decisions import Remark
from lti_tool.files.flattening import Loss, is_copy_of, is_flattened
from lti_tool.grading.intake.attachments import Enclosure
from lti_tool.grading.marking import grades, standing
from lti_tool.markers import attached_to


class Change(StrEnum):
    NONE = "none"
    ADDED = "added"
    #: By another text, which starts without a grade.
    REPLACED = "replaced"
    #: A graded text comes back, and its grade with it.
    RESTORED = "restored"
    #: A flattened text gets its formatting, and keeps its grade.
    COMPLETED = "completed"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Incoming:
    text: str
    enclosure: Enclosure
    #: What the export that it came in drops, if anything.
    loss: Loss | None = None


class Version(NamedTuple):
    """The columns of `Answer` that a comparison needs, and its marks."""

    id: int
    person_id: int
    text: str
    current: bool
    changed: bool
    flattened: bool
    fingerprint: str | None
    address: str | None
    file_score: float | None
    mark_ids: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Step:
    """What happens to one person's answer."""

    change: Change
    #: Their answer now.
    old: Version | None = None
    incoming: Incoming | None = None
    #: The stored version whose grade they have afterwards.
    kept: Version | None = None


def stored(db: Session, question_id: int, person_ids: Sequence[int]) -> defaultdict[int, list[Version]]:
    """Each person's current answer and graded earlier ones, the newest first."""
    columns = select(*(getattr(Answer, name) for name in Version._fields[:-1]))
    remarked = exists().where(Remark.answer_id == Answer.id)
    wanted = Answer.current | standing.is_begun() | remarked
    versions = defaultdict(list)
    for batch in batches(person_ids):
        theirs = (Answer.question_id == question_id) & Answer.person_id.in_(batch)
        rows = db.execute(columns.where(theirs, wanted).order_by(Answer.id.desc())).all()
        given = grades.mark_ids(db, theirs) if rows else {}
        for row in rows:
            versions[row.person_id].append(Version._make((*row, given.get(row.id, ()))))
    return versions


def current_of(versions: Sequence[Version]) -> Version | None:
    return next((version for version in versions if version.current), None)


def compare(versions: Sequence[Version], incoming: Incoming) -> Step:
    old = current_of(versions)
    if old and _is_same(old, incoming):
        return Step(Change.NONE, old, incoming, kept=old)
    completes = old is not None and _completes(old, incoming)
    # The grade of the text that is being completed is newer than any earlier version's.
    keeps_its_grade = old and old.mark_ids and completes
    if not keeps_its_grade:
        for earlier in versions:
            if not earlier.current and _is_same(earlier, incoming):
                return Step(Change.RESTORED, old, incoming, kept=earlier)
    if completes:
        return Step(Change.COMPLETED, old, incoming, kept=old)
    return Step(Change.REPLACED if old else Change.ADDED, old, incoming)


def is_same_text(text: str, incoming: Incoming) -> bool:
    if text == incoming.text:
        return True
    return incoming.loss is not None and is_copy_of(text, incoming.text, incoming.loss)


def _is_same(version: Version, incoming: Incoming) -> bool:
    before = version.fingerprint
    after = incoming.enclosure.fingerprint
    other_attachments = before is not None and after is not None and before != after
    return not other_attachments and is_same_text(version.text, incoming)


def _completes(version: Version, incoming: Incoming) -> bool:
    if not version.flattened or incoming.loss is not None:
        return False
    # A grade does not extend to a picture or a file that the teacher did not know of.
    if attached_to(incoming.text) and not attached_to(version.text):
        return False
    return version.fingerprint is None and is_flattened(incoming.text, version.text)
