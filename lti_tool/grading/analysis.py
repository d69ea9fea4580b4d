"""Having the engine look at a question's answers. It sees texts and scores, and never who wrote them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import lock
from lti_tool.db.decisions import Scope
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading import audits, automatic, marks, outputs, preferences, suggestions
from lti_tool.grading.examples import examples_of
from lti_tool.grading.runs import Run
from nlp import types

if TYPE_CHECKING:
    from nlp.engine import Engine

_SET_ASIDE = types.Result(
    cluster=None, subcluster=None, p_pass=None, suggestion="unsure", ask_rank=None, typicality=0.0, nearest=None
)
_VERDICT = ("p_pass", "suggestion", "ask_rank", "nearest")
_PLACE = ("cluster", "subcluster", "typicality")


class _Seen(NamedTuple):
    """The columns of `Answer` that an analysis starts from."""

    id: int
    text: str
    mark_id: int | None
    scope: int | None
    cluster: int | None
    subcluster: int | None
    moved: bool


def analyse(run: Run, engine: "Engine") -> None:
    db = run.db
    question = db.get_one(Question, run.subject_id)
    asked, rows = question.regroups_asked, _current(db, question)
    afresh = asked != question.regroups_done
    settled = not afresh and _worked_on(rows)
    readable = [row for row in rows if len(row.text) <= MAX_ANSWER_CHARS]
    scores, examples = marks.scores(question), examples_of(db, question)
    settings = preferences.question_of(question), preferences.options_of(question)
    db.commit()
    if outputs.spread(run, question, readable):
        return

    answers = [
        types.Answer(
            row.text,
            # The model learns nothing from its own accepted suggestions.
            score=scores.get(row.mark_id or 0) if row.scope != Scope.SUGGESTIONS else None,
            group=(row.cluster, row.subcluster or 1) if settled and row.cluster else None,
        )
        for row in readable
    ]
    analysis = _consult(run, engine, *settings, answers, examples)
    results = dict(zip((row.id for row in readable), analysis.results, strict=True))
    packed = analysis.guide.to_bytes() if analysis.guide else b""

    lock(db, question)
    now = _current(db, question)
    # The teacher may have begun, or moved something, while this ran. Her groups stand, and the next run builds on them.
    overtaken = _moved_since(rows, now) or (not settled and not afresh and _worked_on(now) and _placed(now))
    # Under pass/fail there are no groups. Those that there were are kept for the day she switches back.
    grouped = settings[1].pipeline == "groups" and not overtaken
    names = _VERDICT + _PLACE if grouped else _VERDICT
    if rows:
        kept = {"moved": False} if grouped and afresh else {}
        values = [{name: getattr(results.get(row.id, _SET_ASIDE), name) for name in names} for row in rows]
        db.execute(update(Answer), [own | kept | {"id": row.id} for row, own in zip(rows, values, strict=True)])
    if grouped:
        misfits = {cluster["number"]: cluster["misfits"] for cluster in question.clusters} if settled else {}
        question.clusters = [asdict(c) | {"misfits": misfits.get(c.number, c.misfits)} for c in analysis.clusters]
    question.model_version, question.regroups_done = analysis.model_version, max(asked, question.regroups_done)
    current = settings == (preferences.question_of(question), preferences.options_of(question))
    suggestions.keep(db, question, packed, current=current)
    run.unfinished = overtaken or not current

    if (audit := audits.latest(db, question)) and audit.releaser_id:
        run.commit()
        lock(db, question.activity)
        lock(db, question)
        automatic.release(db, question)


def _consult(
    run: Run,
    engine: "Engine",
    question: types.Question,
    options: types.Options,
    answers: list[types.Answer],
    examples: list[tuple[str, float]],
) -> types.Analysis:
    """Earlier terms' examples inform the suggestions, but must not shape, name or take up this term's groups."""
    store = outputs.QuestionStore(run, run.subject_id)
    own = engine.analyse(question, answers, options, run.progress, store=store)
    if not examples or not answers:
        return own
    both = answers + [types.Answer(text, score) for text, score in examples]
    taught = engine.analyse(question, both, replace(options, pipeline="passfail"), run.progress, store=store)
    results = [
        replace(verdict, **{name: getattr(place, name) for name in _PLACE})
        for place, verdict in zip(own.results, taught.results, strict=False)
    ]
    return replace(own, results=results, guide=taught.guide)


def _current(db: Session, question: Question) -> list[_Seen]:
    columns = select(*(getattr(Answer, name) for name in _Seen._fields))
    rows = db.execute(columns.filter_by(question_id=question.id, current=True).order_by(Answer.id))
    return list(map(_Seen._make, rows))


def _worked_on(rows: Sequence[_Seen]) -> bool:
    """Once a teacher has graded or moved anything the groups stay put, and late answers join them."""
    return any(row.mark_id or row.moved for row in rows)


def _placed(rows: Sequence[_Seen]) -> bool:
    return any(row.cluster for row in rows)


def _moved_since(before: Sequence[_Seen], now: Sequence[_Seen]) -> bool:
    places = {row.id: (row.cluster, row.subcluster) for row in now}
    return any(places.get(row.id, place := (row.cluster, row.subcluster)) != place for row in before)
