"""Items drafted for the teacher, from the key and from what many students wrote."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import median
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.database import get_or_create
from lti_tool.db.suggestions import ProposalList
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import reanalysis, suggested
from lti_tool.grading.marking.engine_settings import question_of
from lti_tool.grading.people.visibility import Viewer
from nlp.reading.wording import wording_of
from nlp.rubrics.types import Proposal

#: Where the typical answer has this many words, answers make several points, and a rubric suits them.
LONG_ANSWER = 15


class DraftedFor(NamedTuple):
    """As in `ProposalList`."""

    basis: str
    sample: str


def proposals(db: Session, question: Question, viewer: Viewer) -> list[Proposal]:
    """The latest that a worker drafted, less those that the rubric has taken up since."""
    stored = _stored(db, question)
    drafted = [Proposal(**fields) for fields in stored.proposals] if stored else []
    if viewer.limited:
        # The others' words, and every count, come from the whole class.
        drafted = [Proposal(one.statement, from_key=True, count=0) for one in drafted if one.from_key]
    taken = {wording_of(level.statement) for own in question.criteria for level in suggested.levels(own)}
    return [one for one in drafted if wording_of(one.statement) not in taken]


def ask(db: Session, question: Question) -> None:
    """Have some drafted, unless there are some for today's key and rubric. The caller commits."""
    if get_or_create(db, ProposalList, question_id=question.id).basis != basis(question):
        reanalysis.request(db, question.id)


def are_long(texts: Iterable[str]) -> bool:
    lengths = [len(text.split()) for text in texts if text]
    return bool(lengths) and median(lengths) >= LONG_ANSWER


def are_wanted(db: Session, question: Question, texts: Iterable[str]) -> bool:
    return question.has_rubric or are_long(texts) or _stored(db, question) is not None


def basis(question: Question) -> str:
    return fingerprint((question_of(question), sorted(map(suggested.statements, question.criteria))))


def drafted_for(db: Session, question: Question) -> DraftedFor | None:
    stored = _stored(db, question)
    return DraftedFor(stored.basis, stored.sample) if stored else None


def keep(db: Session, question: Question, drafted: Sequence[Proposal], made_for: DraftedFor) -> None:
    stored = get_or_create(db, ProposalList, question_id=question.id)
    stored.proposals = [asdict(one) for one in drafted]
    stored.basis, stored.sample = made_for


def _stored(db: Session, question: Question) -> ProposalList | None:
    return db.scalar(select(ProposalList).filter_by(question_id=question.id))
