"""Suggestions that follow the teacher's grades and thresholds at once, without a worker or the models."""

from collections.abc import Iterable
from hashlib import blake2s

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import get_or_create
from lti_tool.db.decisions import Scope
from lti_tool.db.suggestions import StoredGuide
from lti_tool.grading.marking import marks, reanalysis
from lti_tool.grading.marking.board import Entry, Group, split
from lti_tool.grading.marking.engine_settings import options_of, question_of
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError
from lti_tool.runtime import forms
from nlp.guide import Guide
from nlp.reading.wording import wording_of
from nlp.types import Advice

BINS = 20


def basis(question: Question) -> str:
    """Names what suggestions depend on besides grades: first what only an analysis can take in, then thresholds."""
    read, options = repr((question_of(question), question.model_version)), options_of(question)
    thresholds = f"{options.pass_threshold:g} {options.fail_below:g} {options.pass_above:g}"
    return f"{blake2s(read.encode(), digest_size=8).hexdigest()} {thresholds}"


def are_current(db: Session, question: Question) -> bool:
    return db.scalar(select(StoredGuide.basis).filter_by(question_id=question.id)) == basis(question)


def keep(db: Session, question: Question, packed: bytes, *, current: bool) -> None:
    """Store an analysis's guide. It is not `current` if the key or the settings changed while that ran."""
    stored = get_or_create(db, StoredGuide, {"basis": "", "packed": b""}, question_id=question.id)
    stored.packed, stored.basis = packed, basis(question) if current else ""


def advise(db: Session, question: Question) -> Advice | None:
    """From the grades as they stand. None before the first analysis."""
    if not (packed := db.scalar(select(StoredGuide.packed).filter_by(question_id=question.id))):
        return None
    scores, options, given = marks.scores(question), options_of(question), {}
    for text, score in examples_of(db, question):
        # Last term's marks are not this question's, so the closest with the same verdict stands in.
        alike = [
            (abs(own - score), id_) for id_, own in scores.items() if options.is_pass(own) == options.is_pass(score)
        ]
        if alike:
            given[wording_of(text)] = min(alike)[1]
    # The model learns nothing from its own accepted suggestions. A wording's commonest mark comes last, and stays.
    graded = select(Answer.wording, Answer.mark_id).filter_by(question_id=question.id, current=True)
    graded = graded.where(Answer.scope > Scope.SUGGESTIONS).group_by(Answer.wording, Answer.mark_id)
    rows = db.connection().execute(graded.order_by(func.count(), Answer.mark_id))
    given.update((wording, mark_id) for wording, mark_id in rows if mark_id in scores)
    return Guide.from_bytes(packed).advise(given, scores, options)


def refresh(db: Session, question: Question) -> None:
    """Bring the answers' stored suggestions up to date. The caller holds the question's lock, here and below."""
    if (advice := advise(db, question)) is None:
        reanalysis.request(db, question.id)
        return
    stored = select(Answer.id, Answer.wording, Answer.p_pass, Answer.suggestion, Answer.nearest)
    stored = stored.filter_by(question_id=question.id, current=True).where(Answer.suggestion.is_not(None))
    changes = [
        {"answer": id_, "p_pass": hint.p_pass, "suggestion": hint.suggestion, "nearest": hint.nearest}
        for id_, wording, p_pass, suggestion, nearest in db.connection().execute(stored).all()
        if (hint := advice.hints.get(wording))
        # The page shows whole percents, and writing every row would keep a large class's teacher waiting.
        and ((hint.suggestion, hint.nearest) != (suggestion, nearest) or _percent(hint.p_pass) != _percent(p_pass))
    ]
    if changes:
        db.connection().execute(update(Answer).where(Answer.id == bindparam("answer")), changes)
    now = basis(question)
    same_reading = StoredGuide.basis.startswith(now.split()[0])
    db.execute(update(StoredGuide).filter_by(question_id=question.id).where(same_reading).values(basis=now))


def set_thresholds(db: Session, question: Question, author: Viewer, fail_percent: str, pass_percent: str) -> None:
    author.check_sees_everyone()
    fail_below = forms.number(fail_percent, 0, 100) / 100
    pass_above = forms.number(pass_percent, 0, 100) / 100
    if fail_below >= pass_above:
        raise UserError(N_("The threshold for a fail must be below the threshold for a pass."))
    question.preferences = question.preferences | {"fail_below": fail_below, "pass_above": pass_above}
    refresh(db, question)


def next_to_ask(everything: Group, advice: Advice, skipped: int) -> Group | None:
    """The wording most worth grading, after passing over `skipped` of them."""
    ungraded = split((entry for entry in everything.entries if entry.mark_id is None), lambda entry: entry.wording)
    if not ungraded:
        return None
    # The guide knows neither the latest answers nor which students this teacher sees.
    ranks = {wording: rank for rank, wording in enumerate(advice.ask)}
    order = sorted(ungraded, key=lambda wording: (ranks.get(wording, len(ranks)), -len(ungraded[wording])))
    return everything.wording(order[skipped % len(order)])


def histogram(entries: Iterable[Entry]) -> list[int]:
    """How many answers have a chance of a pass in each twentieth."""
    counts = [0] * BINS
    for entry in entries:
        if entry.p_pass is not None:
            counts[min(int(entry.p_pass * BINS), BINS - 1)] += 1
    return counts


def _percent(chance: float | None) -> int | None:
    return None if chance is None else round(chance * 100)
