"""Suggestions that follow the teacher's grades and thresholds at once, without a worker or the models."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import get_or_create
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.suggestions import StoredGuide
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import marks, reanalysis, standing
from lti_tool.grading.marking.board import Entry, Group
from lti_tool.grading.marking.engine_settings import options_of, question_of
from lti_tool.grading.marking.examples import examples_of
from nlp.guide import Guide, UnknownGuide
from nlp.reading.wording import wording_of
from nlp.types import Advice, Hint, Options

#: The histogram's bars, each five points of chance wide.
BINS = 20


class Guidance(NamedTuple):
    """Where guided grading stands."""

    advice: Advice | None
    #: The wording to grade next, and what the model makes of it.
    asked: Group | None
    hint: Hint | None
    #: How many ungraded answers have each suggestion.
    waiting: Counter[str]


def basis(question: Question) -> str:
    """Names what suggestions depend on besides grades: first what only an analysis can take in, then thresholds."""
    options = options_of(question)
    return f"{_reading(question)} {options.pass_threshold:g} {options.fail_below:g} {options.pass_above:g}"


def _reading(question: Question) -> str:
    read = (question_of(question), question.model_version)
    # The pipelines have different learners. The default goes unnamed, as in the bases that audits have stored.
    pipeline = options_of(question).pipeline
    return fingerprint(read if pipeline == "groups" else (*read, pipeline))


def are_current(db: Session, question: Question) -> bool:
    return db.scalar(select(StoredGuide.basis).filter_by(question_id=question.id)) == basis(question)


def keep(db: Session, question: Question, packed: bytes, *, current: bool) -> None:
    """Store an analysis's guide. It is not `current` if the key or the settings changed while that ran."""
    stored = get_or_create(db, StoredGuide, {"basis": "", "packed": b""}, question_id=question.id)
    stored.packed = packed
    stored.basis = basis(question) if current else ""


def advise(db: Session, question: Question) -> Advice | None:
    """From the grades as they stand. None before the first analysis, also the first since an upgrade."""
    packed = db.scalar(select(StoredGuide.packed).filter_by(question_id=question.id))
    if not packed:
        return None
    try:
        guide = Guide.from_bytes(packed)
    except UnknownGuide:
        return None
    scores = marks.scores(question)
    options = options_of(question)
    given = _marks_of_examples(db, question, scores, options) | _marks_of_wordings(db, question, scores)
    return guide.advise(given, scores, options)


def _marks_of_examples(db: Session, question: Question, scores: dict[int, float], options: Options) -> dict[str, int]:
    """Last term's marks are not this question's, so the closest with the same verdict stands in."""
    given = {}
    for text, score in examples_of(db, question):
        passes = options.is_pass(score)
        alike = [(abs(own - score), mark_id) for mark_id, own in scores.items() if options.is_pass(own) == passes]
        if alike:
            _, closest = min(alike)
            given[wording_of(text)] = closest
    return given


def _marks_of_wordings(db: Session, question: Question, scores: dict[int, float]) -> dict[str, int]:
    """Each wording's commonest mark. The model learns nothing from its own accepted suggestions."""
    rarest_first = (
        select(Answer.wording, Standing.mark_id)
        .filter_by(question_id=question.id, current=True)
        .join(Standing, standing.on(question.whole))
        .where(Standing.scope > Scope.SUGGESTIONS)
        .group_by(Answer.wording, Standing.mark_id)
        .order_by(func.count(), Standing.mark_id)
    )
    return {wording: mark_id for wording, mark_id in db.connection().execute(rarest_first) if mark_id in scores}


def refresh(db: Session, question: Question) -> None:
    """Bring the answers' stored suggestions up to date. The caller holds the question's lock."""
    advice = advise(db, question)
    if advice is None:
        reanalysis.request(db, question.id)
        return
    _store_hints(db, question, advice)
    # New thresholds are taken in now. A guide from another key or engine stays outdated until an analysis.
    same_reading = StoredGuide.basis.startswith(_reading(question))
    guide = update(StoredGuide).filter_by(question_id=question.id).where(same_reading)
    db.execute(guide.values(basis=basis(question)))


def _store_hints(db: Session, question: Question, advice: Advice) -> None:
    stored = select(Answer.id, Answer.wording, Answer.p_pass, Answer.suggestion, Answer.nearest)
    stored = stored.filter_by(question_id=question.id, current=True).where(Answer.suggestion.is_not(None))
    changes = []
    for answer_id, wording, p_pass, suggestion, nearest in db.connection().execute(stored).all():
        hint = advice.hints.get(wording)
        if hint is None:
            continue
        # The page shows whole percents, and writing every row would keep a large class's teacher waiting.
        if hint.suggestion != suggestion or hint.nearest != nearest or _percent(hint.p_pass) != _percent(p_pass):
            changes.append(
                {"answer": answer_id, "p_pass": hint.p_pass, "suggestion": hint.suggestion, "nearest": hint.nearest}
            )
    if changes:
        db.connection().execute(update(Answer).where(Answer.id == bindparam("answer")), changes)


def guidance(db: Session, question: Question, everything: Group, skipped: int) -> Guidance:
    """For a teacher who sees the answers in `everything`, and has passed over `skipped` wordings."""
    advice = advise(db, question)
    hints = advice.hints if advice else {}
    ungraded = [entry for entry in everything.entries if entry.mark_id is None]
    their_hints = (hints.get(entry.wording) for entry in ungraded)
    waiting: Counter[str] = Counter(hint.suggestion if hint else "unsure" for hint in their_hints)
    if advice is None or not ungraded:
        return Guidance(advice, asked=None, hint=None, waiting=waiting)
    wording = _next_to_ask(ungraded, advice, skipped)
    return Guidance(advice, everything.wording(wording), hints.get(wording), waiting)


def _next_to_ask(ungraded: list[Entry], advice: Advice, skipped: int) -> str:
    """The wording most worth grading, after passing over `skipped` of them."""
    students = Counter(entry.wording for entry in ungraded)
    # The guide knows neither the latest answers nor which students this teacher sees.
    ranks = {wording: rank for rank, wording in enumerate(advice.ask)}
    order = sorted(students, key=lambda wording: (ranks.get(wording, len(ranks)), -students[wording]))
    return order[skipped % len(order)]


def histogram(entries: Iterable[Entry]) -> list[int]:
    """How many answers have a chance of a pass in each twentieth."""
    counts = [0] * BINS
    for entry in entries:
        if entry.p_pass is not None:
            bar = min(int(entry.p_pass * BINS), BINS - 1)
            counts[bar] += 1
    return counts


def _percent(chance: float | None) -> int | None:
    return None if chance is None else round(chance * 100)
