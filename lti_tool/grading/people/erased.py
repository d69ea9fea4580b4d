"""Remembering who was erased from a course, by a hash alone, so that no pull or roster brings them back."""

from collections.abc import Iterable
from hashlib import sha256

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.courses import ERASED, ErasedPerson, Person
from lti_tool.db.database import insert_new
from lti_tool.lms.claims import Member

#: For a query of people: leaves out those who stay in the history as nobody in particular.
NOT_ERASED = ~Person.lms_id.startswith(ERASED)


def remember(db: Session, person: Person) -> None:
    digests = {_digest(person.course_id, name) for name in (person.lms_id, person.api_id)}
    insert_new(db, ErasedPerson, [{"course_id": person.course_id, "digest": digest} for digest in digests])


def without(db: Session, course_id: int, members: Iterable[Member]) -> list[Member]:
    """The members who were never erased from this course."""
    digests = set(db.scalars(select(ErasedPerson.digest).filter_by(course_id=course_id)))
    if not digests:
        return list(members)

    def was_erased(member: Member) -> bool:
        return any(_digest(course_id, name) in digests for name in (member.lms_id, member.api_id))

    return [member for member in members if not was_erased(member)]


def _digest(course_id: int, lms_id: str) -> str:
    return sha256(f"{course_id} {lms_id}".encode()).hexdigest()
