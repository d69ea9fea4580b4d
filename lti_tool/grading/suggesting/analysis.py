"""Having the engine look at a question's answers. It sees texts and scores, and never who wrote them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.locks import lock
from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.grading.marking import engine_settings, marks, reanalysis, standing
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.suggesting import audits, automatic_release, outputs, suggestions
from lti_tool.jobs.runs import Run
from nlp import types
from nlp.detection import detect_language

if TYPE_CHECKING:
    from nlp.engine import Engine

#: The result for an answer that no model can read.
_SET_ASIDE = types.Result(
    cluster=None, subcluster=None, p_pass=None, suggestion="unsure", ask_rank=None, typicality=0.0, nearest=None
)
#: The fields of a result that are stored, each in the column of `Answer` with its name.
_VERDICT = ("p_pass", "suggestion", "nearest")
_PLACE = ("cluster", "subcluster", "typicality")


class _Seen(NamedTuple):
    """The columns of `Answer` that an analysis starts from."""

    id: int
    text: str
    cluster: int | None
    subcluster: int | None
    moved: bool
    attached: str | None
    mark_id: int | None
    scope: int | None


@dataclass(frozen=True)
class _Start:
    """The question as it stood when the analysis began."""

    rows: list[_Seen]
    #: Those that a model can read. The others get no group and no suggestion.
    readable: list[_Seen]
    regroups_asked: int
    #: Whether the groups are to be made anew, or else whether the teacher's are to be kept.
    afresh: bool
    settled: bool
    scores: dict[int, float]
    examples: list[tuple[str, float]]
    question: types.Question
    options: types.Options


def request_outdated(db: Session, model_version: str) -> None:
    """Have every open question looked at again whose suggestions come from another version of the engine."""
    outdated = select(Question.id).where(Question.model_version != model_version, ~Question.removed)
    with_ungraded = exists().where(Answer.question_id == Question.id, Answer.current, ~standing.is_graded())
    for question_id in db.scalars(outdated.where(with_ungraded).order_by(Question.id.desc())).all():
        reanalysis.request(db, question_id)
        # One at a time, so that an upgrade of a large site holds up no other writer.
        db.commit()


def analyse(run: Run, engine: "Engine") -> None:
    db = run.db
    question = db.get_one(Question, run.subject_id)
    start = _begin(run, question)
    if outputs.spread(run, question, start.readable):
        return
    analysis = _consult(run, engine, start)
    run.unfinished = not _store(db, question, start, analysis)

    audit = audits.latest(db, question)
    if audit and audit.releaser_id:
        run.commit()
        lock(db, question.activity, question)
        automatic_release.release(db, question)


def _begin(run: Run, question: Question) -> _Start:
    db = run.db
    regroups_asked = question.regroups_asked
    afresh = regroups_asked != question.regroups_done
    rows = _current(db, question)
    readable = [row for row in rows if len(row.text) <= MAX_ANSWER_CHARS and not row.attached]
    language = detect_language([row.text for row in readable], question.prompt, question.key)
    if language and language != question.detected_language:
        db.execute(update(Question).filter_by(id=question.id).values(detected_language=language))
        db.commit()
    start = _Start(
        rows=rows,
        readable=readable,
        regroups_asked=regroups_asked,
        afresh=afresh,
        settled=not afresh and _worked_on(rows),
        scores=marks.scores(question),
        examples=examples_of(db, question),
        question=engine_settings.question_of(question),
        options=engine_settings.options_of(question),
    )
    db.commit()
    return start


def _for_the_engine(start: _Start) -> list[types.Answer]:
    answers = []
    for row in start.readable:
        # The model learns nothing from its own accepted suggestions.
        score = None if row.scope == Scope.SUGGESTIONS else start.scores.get(row.mark_id or 0)
        group = (row.cluster, row.subcluster or 1) if start.settled and row.cluster else None
        answers.append(types.Answer(row.text, score=score, group=group))
    return answers


def _store(db: Session, question: Question, start: _Start, analysis: types.Analysis) -> bool:
    """Returns whether the result still fits the question, so that no further run is needed."""
    packed = analysis.guide.to_bytes() if analysis.guide else b""
    lock(db, question)
    overtaken = _overtaken(db, question, start)
    # Under pass/fail there are no groups. Those that there were are kept for the day she switches back.
    grouped = start.options.pipeline == "groups" and not overtaken
    _store_results(db, start, analysis, grouped=grouped)
    if grouped:
        _store_clusters(question, start, analysis)
    question.model_version = analysis.model_version
    question.regroups_done = max(start.regroups_asked, question.regroups_done)
    current = engine_settings.given_to_the_engine(question) == (start.question, start.options)
    suggestions.keep(db, question, packed, current=current)
    return current and not overtaken


def _store_results(db: Session, start: _Start, analysis: types.Analysis, *, grouped: bool) -> None:
    results = {row.id: result for row, result in zip(start.readable, analysis.results, strict=True)}
    names = _VERDICT + _PLACE if grouped else _VERDICT
    changes = []
    for row in start.rows:
        result = results.get(row.id, _SET_ASIDE)
        change = {name: getattr(result, name) for name in names}
        change["id"] = row.id
        if grouped and start.afresh:
            change["moved"] = False
        changes.append(change)
    if changes:
        db.execute(update(Answer), changes)


def _store_clusters(question: Question, start: _Start, analysis: types.Analysis) -> None:
    """Among groups that stay put, the misfits' is the one that it was."""
    earlier = question.clusters if start.settled else []
    misfits = {cluster["number"]: cluster["misfits"] for cluster in earlier}
    question.clusters = [
        asdict(cluster) | {"misfits": misfits.get(cluster.number, cluster.misfits)} for cluster in analysis.clusters
    ]


def _overtaken(db: Session, question: Question, start: _Start) -> bool:
    """Whether the teacher began, moved something or called a regrouping off meanwhile. Her groups then stand."""
    now = _current(db, question)
    if _moved_since(start.rows, now):
        return True
    if start.afresh:
        return question.regroups_done >= start.regroups_asked
    return not start.settled and _worked_on(now) and _placed(now)


def _consult(run: Run, engine: "Engine", start: _Start) -> types.Analysis:
    """Earlier terms' examples inform the suggestions, but must not shape, name or take up this term's groups."""
    store = outputs.QuestionStore(run, run.subject_id)
    answers = _for_the_engine(start)
    own = engine.analyse(start.question, answers, start.options, run.progress, store=store)
    if not start.examples or not answers:
        return own
    examples = [types.Answer(text, score) for text, score in start.examples]
    taught = engine.analyse(start.question, answers + examples, start.options, run.progress, store=store, grouped=False)
    results = []
    for placed, judged in zip(own.results, taught.results, strict=False):
        place = {name: getattr(placed, name) for name in _PLACE}
        results.append(replace(judged, **place))
    return replace(own, results=results, guide=taught.guide)


def _current(db: Session, question: Question) -> list[_Seen]:
    columns = select(*(getattr(Answer, name) for name in _Seen._fields[:-2]), Standing.mark_id, Standing.scope)
    current = columns.outerjoin(Standing, standing.on(question.whole)).where(
        Answer.question_id == question.id, Answer.current
    )
    rows = db.execute(current.order_by(Answer.id))
    return list(map(_Seen._make, rows))


def _worked_on(rows: Sequence[_Seen]) -> bool:
    """Once a teacher has graded or moved anything the groups stay put, and late answers join them."""
    return any(row.mark_id or row.moved for row in rows)


def _placed(rows: Sequence[_Seen]) -> bool:
    return any(row.cluster for row in rows)


def _moved_since(before: Sequence[_Seen], now: Sequence[_Seen]) -> bool:
    places = {row.id: (row.cluster, row.subcluster) for row in now}
    return any(places[row.id] != (row.cluster, row.subcluster) for row in before if row.id in places)
