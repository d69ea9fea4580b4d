"""The part of an analysis that groups answers as wholes, and judges them by the key."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.locks import lock
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.marking import engine_settings, marks, standing
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.suggesting import outputs, suggestions
from lti_tool.jobs import workload
from lti_tool.jobs.runs import Run
from nlp import types

if TYPE_CHECKING:
    from nlp.engine import Engine

#: The fields of a result that are stored, each in the column of `Answer` with its name.
_PLACE = ("cluster", "subcluster", "typicality")
#: The place of an answer that no model can read.
_SET_ASIDE = {"cluster": None, "subcluster": None, "typicality": 0.0}


class _Dropped(Exception):
    """The question has been given a rubric, and is no longer graded as a whole."""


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


@dataclass
class _Start:
    """The question as it stood when the analysis began."""

    criterion: Criterion
    #: With the provisional groups, once those are stored.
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


def analyse(run: Run, engine: "Engine", question: Question) -> bool:
    """Returns whether the result still fits the question, so that no further run is needed."""
    start = _begin(run.db, question)
    try:
        analysis = _consult(run, engine, question, start)
    except _Dropped:
        return False
    is_current = _store(run.db, question, start, analysis)
    run.commit()
    return is_current


def _begin(db: Session, question: Question) -> _Start:
    criterion = marks.whole_of(question)
    regroups_asked = question.regroups_asked
    afresh = regroups_asked != question.regroups_done
    rows = _current(db, criterion)
    start = _Start(
        criterion=criterion,
        rows=rows,
        readable=[row for row in rows if outputs.is_readable(row.text, row.attached)],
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
    packed = analysis.guide.to_bytes() if analysis.guide else b""
    lock(db, question)
    db.expire_all()
    overtaken = _overtaken(db, question, start)
    # Under pass/fail there are no groups. Those that there were are kept for the day she switches back.
    if start.options.pipeline == "groups" and not overtaken:
        _store_groups(db, question, start, analysis)
    question.model_version = analysis.model_version
    question.regroups_done = max(start.regroups_asked, question.regroups_done)
    current = engine_settings.given_to_the_engine(question) == (start.question, start.options)
    suggestions.place(db, start.criterion, {row.id: {} for row in start.rows})
    suggestions.keep(db, question, start.criterion, packed, current=current)
    return current and not overtaken


def _store_provisional(run: Run, question: Question, start: _Start, analysis: types.Analysis) -> None:
    """She can begin on these while the models run. If she does, they stay."""
    lock(run.db, question)
    if not _overtaken(run.db, question, start):
        _store_groups(run.db, question, start, analysis)
        placed = {row.id: row for row in _current(run.db, start.criterion)}
        start.rows = [placed.get(row.id, row) for row in start.rows]
    run.commit()


def _store_groups(db: Session, question: Question, start: _Start, analysis: types.Analysis) -> None:
    places = {row.id: _SET_ASIDE for row in start.rows}
    for row, result in zip(start.readable, analysis.results, strict=True):
        places[row.id] = {name: getattr(result, name) for name in _PLACE}
    unmoved = {"moved": False} if start.afresh else {}
    if places:
        db.execute(update(Answer), [{"id": answer_id} | place | unmoved for answer_id, place in places.items()])
    _store_clusters(question, start, analysis)


def _store_clusters(question: Question, start: _Start, analysis: types.Analysis) -> None:
    """Among groups that stay put, the misfits' is the one that it was."""
    earlier = question.clusters if start.settled else []
    misfits = {cluster["number"]: cluster["misfits"] for cluster in earlier}
    question.clusters = [
        asdict(cluster) | {"misfits": misfits.get(cluster.number, cluster.misfits)} for cluster in analysis.clusters
    ]


def _overtaken(db: Session, question: Question, start: _Start) -> bool:
    """Whether the teacher began, moved something or called a regrouping off meanwhile. Her groups then stand."""
    now = _current(db, start.criterion)
    if _moved_since(start.rows, now):
        return True
    if start.afresh:
        return question.regroups_done >= start.regroups_asked
    return not start.settled and _worked_on(now) and _placed(now)


def _consult(run: Run, engine: "Engine", question: Question, start: _Start) -> types.Analysis:
    """Earlier terms' examples inform the suggestions, but must not shape, name or take up this term's groups."""
    store = outputs.QuestionStore(run, question.id)
    answers = _for_the_engine(start)
    progress = partial(_report, run, start.criterion.id)
    is_first = not _placed(start.rows) and not start.afresh
    provisional = partial(_store_provisional, run, question, start) if is_first else None
    # Where better groups come in a moment, those that were replaced as she looked at them would only disturb her.
    weight = workload.weight(len(answer.text) for answer in answers)
    own = engine.analyse(
        start.question,
        answers,
        start.options,
        progress,
        store,
        on_groups=provisional if weight > workload.LIGHT else None,
        on_better_groups=provisional if weight > workload.SLIGHT else None,
    )
    if not start.examples or not answers:
        return own
    examples = [types.Answer(text, score) for text, score in start.examples]
    taught = engine.analyse(start.question, answers + examples, start.options, progress, store=store, grouped=False)
    return replace(own, guide=taught.guide)


def _report(run: Run, criterion_id: int, done: int, total: int) -> None:
    """A teacher who has written a rubric meanwhile must not wait for work that nobody needs."""
    run.progress(done, total)
    is_removed = run.db.scalar(select(Criterion.removed).filter_by(id=criterion_id))
    run.db.commit()
    if is_removed:
        raise _Dropped


def _current(db: Session, criterion: Criterion) -> list[_Seen]:
    columns = select(*(getattr(Answer, name) for name in _Seen._fields[:-2]), Standing.mark_id, Standing.scope)
    graded = columns.outerjoin(Standing, standing.on(criterion))
    rows = db.execute(graded.where(Answer.question_id == criterion.question_id, Answer.current).order_by(Answer.id))
    return list(map(_Seen._make, rows))


def _worked_on(rows: Sequence[_Seen]) -> bool:
    """Once a teacher has graded or moved anything the groups stay put, and late answers join them."""
    return any(row.mark_id or row.moved for row in rows)


def _placed(rows: Sequence[_Seen]) -> bool:
    return any(row.cluster for row in rows)


def _moved_since(before: Sequence[_Seen], now: Sequence[_Seen]) -> bool:
    places = {row.id: (row.cluster, row.subcluster) for row in now}
    return any(places[row.id] != (row.cluster, row.subcluster) for row in before if row.id in places)
