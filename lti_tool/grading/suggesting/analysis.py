"""Having the engine look at a question's answers. It sees texts and scores, and never who wrote them."""

from typing import TYPE_CHECKING

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.locks import lock
from lti_tool.grading.marking import reanalysis, standing
from lti_tool.grading.suggesting import audit_progress, automatic_release, outputs, whole_analysis
from lti_tool.grading.suggesting.passage_analysis import PassageAnalysis
from lti_tool.jobs.runs import Run
from nlp.detection import detect_language

if TYPE_CHECKING:
    from nlp.engine import Engine


def request_outdated(db: Session, model_version: str) -> None:
    """Have every open question looked at again whose suggestions come from another version of the engine."""
    outdated = select(Question.id).where(Question.model_version != model_version, ~Question.removed)
    with_ungraded = exists().where(Answer.question_id == Question.id, Answer.current, ~standing.is_graded())
    for question_id in db.scalars(outdated.where(with_ungraded).order_by(Question.id.desc())).all():
        reanalysis.request(db, question_id)
        # One at a time, so that an upgrade of a large site holds up no other writer.
        db.commit()


def analyse(run: Run, engine: "Engine") -> None:
    """Each part is stored as soon as it is done, and what the teacher needs first comes first."""
    db = run.db
    question = db.get_one(Question, run.subject_id)
    texts = _texts(db, question)
    readable = list(filter(None, texts.values()))
    _detect_language(db, question, readable)
    passages = PassageAnalysis(run, engine, question, texts)
    passages.glance()
    if not question.has_rubric:
        passages.propose()
    if outputs.spread(run, question, readable):
        return
    is_current = passages.find()
    if question.whole:
        is_current &= whole_analysis.analyse(run, engine, question)
    if question.has_rubric:
        passages.propose()
    run.unfinished = not is_current

    progress = audit_progress.latest(db, question)
    if progress and progress.audit.releaser_id:
        run.commit()
        db.expire_all()
        lock(db, question.activity, question)
        automatic_release.release(db, question)


def _texts(db: Session, question: Question) -> dict[int, str | None]:
    """The current answers by id. One that no model can read has None."""
    rows = select(Answer.id, Answer.text, Answer.attached).filter_by(question_id=question.id, current=True)
    return {
        answer_id: text if outputs.is_readable(text, attached) else None
        for answer_id, text, attached in db.execute(rows.order_by(Answer.id))
    }


def _detect_language(db: Session, question: Question, texts: list[str]) -> None:
    language = detect_language(texts, question.prompt, question.key)
    if language and language != question.detected_language:
        db.execute(update(Question).filter_by(id=question.id).values(detected_language=language))
    db.commit()
