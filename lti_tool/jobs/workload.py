"""How much model work a question is. It goes by characters, because the models' time does."""

from collections.abc import Iterable

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_tool.db.answers import Answer
from lti_tool.db.examples import Example

#: What any wording costs beside its length, in characters.
PER_WORDING = 50
#: About a hundred short answers: a few seconds of one core, and four times as long again for their reviews.
LIGHT = 10_000
#: A few seconds even with the reviews.
SLIGHT = LIGHT // 5


def weight(lengths: Iterable[int]) -> int:
    return sum(length + PER_WORDING for length in lengths)


def is_light(db: Session, question_id: int) -> bool:
    """Whether its answers and its examples from earlier terms are soon read, even if none has been yet."""
    lengths = select(func.length(Answer.text))
    own = lengths.where(Answer.question_id == question_id, Answer.current)
    examples = lengths.join(Example, Example.answer_id == Answer.id).where(Example.question_id == question_id)
    enough_to_tell = LIGHT // PER_WORDING + 1
    return weight(db.scalars(own.union_all(examples).limit(enough_to_tell))) <= LIGHT


def split(lengths: Iterable[tuple[int, int]], most: int) -> list[list[int]]:
    """Cut (id, length) pairs into runs of ids that weigh at most that much, or are one id long."""
    parts: list[list[int]] = []
    room = 0
    for answer_id, length in lengths:
        cost = weight([length])
        if cost > room:
            parts.append([])
            room = most
        parts[-1].append(answer_id)
        room -= cost
    return parts
