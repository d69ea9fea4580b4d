"""People by id, for ids that came from a query which has already asked whom the viewer may see."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.courses import Person
from lti_tool.db.database import batches


def one(db: Session, person_id: int) -> Person:
    return db.get_one(Person, person_id)


def many(db: Session, person_ids: Iterable[int]) -> list[Person]:
    people: list[Person] = []
    for batch in batches(list(person_ids)):
        people.extend(db.scalars(select(Person).where(Person.id.in_(batch))))
    return people


class Labels(dict[int, str]):
    """What each member of staff is called, by id. It looks up only those that a page names."""

    def __init__(self, db: Session) -> None:
        self._db = db

    def __missing__(self, person_id: int) -> str:
        return self.setdefault(person_id, one(self._db, person_id).label)
