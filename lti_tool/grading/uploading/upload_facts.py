"""What a file sets beside its answers. Taking it and undoing that write these in the same way."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import insert_new
from lti_tool.db.files import Undealt
from lti_tool.grading.intake.answers import Current
from lti_tool.grading.uploading import participants


def set_facts(
    db: Session, question_id: int, facts: Mapping[int, Mapping[str, Any]], answers: Mapping[int, Current]
) -> None:
    """Set whichever of `seat`, `undealt` and `file_score` each person's facts have. The last is their answer's."""

    def named(name: str) -> dict[int, Any]:
        return {person_id: own[name] for person_id, own in facts.items() if name in own}

    participants.set_seats(db, question_id, named("seat"))
    if deals := named("undealt"):
        db.execute(delete(Undealt).where(Undealt.question_id == question_id, Undealt.person_id.in_(deals)))
        undealt = (person_id for person_id, is_undealt in deals.items() if is_undealt)
        insert_new(db, Undealt, [{"question_id": question_id, "person_id": person_id} for person_id in undealt])
    scores = [
        {"id": answers[person_id].id, "file_score": score}
        for person_id, score in named("file_score").items()
        if person_id in answers
    ]
    if scores:
        db.execute(update(Answer), scores)


def edit_question(question: Question, edits: Mapping[str, Any]) -> dict[str, Any]:
    """Change `prompt` and `key` from one value to another, unless they have a third. Returns what was done."""
    done = {}
    for name, edit in edits.items():
        before, after = edit
        if getattr(question, name) == before:
            setattr(question, name, after)
            done[name] = edit
    if done:
        question.activity.revision += 1
    return done
