"""Having the engine look at a question's answers. It sees texts and scores, and never who wrote them."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import lock
from lti_tool.db.decisions import Scope
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading import preferences, tasks
from lti_tool.grading.runs import Run
from nlp import types

if TYPE_CHECKING:
    from nlp.engine import Engine

_SET_ASIDE = types.Result(
    cluster=None, subcluster=None, p_pass=None, suggestion="unsure", ask_rank=None, typicality=0.0, nearest=None
)
_STORED = ("cluster", "subcluster", "p_pass", "suggestion", "ask_rank", "typicality", "nearest")


def regroup(db: Session, question: Question) -> None:
    """Make the groups afresh. No grade changes: decisions name answers, not groups."""
    lock(db, question)
    question.regroups_asked += 1
    tasks.request(db, tasks.Kind.ANALYSE, question.id)


def analyse(run: Run, engine: "Engine") -> None:
    db = run.db
    question = db.get_one(Question, run.subject_id)
    asked = question.regroups_asked
    columns = select(Answer.id, Answer.text, Answer.mark_id, Answer.scope, Answer.cluster, Answer.subcluster)
    rows = db.execute(columns.filter_by(question_id=question.id, current=True).order_by(Answer.id)).all()
    readable = [row for row in rows if len(row.text) <= MAX_ANSWER_CHARS]
    scores = {mark.id: mark.points / question.points for mark in question.marks}
    # Once grading has begun the groups stay put, and late answers join them.
    settled = asked == question.regroups_done and any(row.mark_id for row in rows)
    db.commit()

    analysis = engine.analyse(
        preferences.question_of(question),
        [
            types.Answer(
                row.text,
                # The model learns nothing from its own accepted suggestions.
                score=scores.get(row.mark_id) if row.scope != Scope.SUGGESTIONS else None,
                group=(row.cluster, row.subcluster) if settled and row.cluster else None,
            )
            for row in readable
        ],
        preferences.options_of(question),
        run.progress,
    )

    results = {row.id: result for row, result in zip(readable, analysis.results, strict=True)}
    lock(db, question)
    if rows:
        db.execute(
            update(Answer),
            [
                {"id": row.id} | {name: getattr(results.get(row.id, _SET_ASIDE), name) for name in _STORED}
                for row in rows
            ],
        )
    question.clusters = [asdict(cluster) for cluster in analysis.clusters]
    question.model_version, question.regroups_done = analysis.model_version, asked
