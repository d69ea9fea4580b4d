"""Audits: the teacher grades a random sample of the suggestions blind, and learns how many others may be wrong."""

from collections import Counter, defaultdict
from functools import cached_property
from random import Random, SystemRandom
from typing import NamedTuple

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.decisions import Decision, Scope
from lti_tool.grading.marking import board, decisions, marks
from lti_tool.grading.marking.board import Board, Entry, Group
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import sampling, suggestions
from lti_tool.messages import N_, UserError
from nlp.reading.wording import wording_of
from nlp.types import Options

#: About how many wordings the teacher may choose to grade.
EFFORTS = (20, 40, 80)
SUGGESTED = ("pass", "fail")
_CHANCE = SystemRandom()

#: Answer ids by suggestion and wording.
Population = dict[str, dict[str, list[int]]]


class Offer(NamedTuple):
    effort: int
    #: The bound that the audit gives if the teacher agrees with every suggestion.
    at_best: int
    #: How many wordings there are, if this effort covers them all.
    everything: int | None = None


class Finding(NamedTuple):
    """About the answers with one suggestion."""

    checked: int
    found_wrong: int
    #: The answers that no teacher has graded, and how many of them may be wrong.
    unchecked: int
    most_wrong: int


class Outcome(NamedTuple):
    findings: dict[str, Finding]
    #: False passes and false fails together. It can be less than the sum of their own bounds.
    most_wrong: int


def population(db: Session, question: Question, entries: list[Entry]) -> Population:
    """The suggestions that an audit can speak for. The model has learned from no answer with their wordings."""
    learned = {entry.wording for entry in entries if (entry.scope or 0) > Scope.SUGGESTIONS}
    learned |= {wording_of(text) for text, _ in examples_of(db, question)}
    passes = _passes(question, options_of(question).pass_threshold)
    found: Population = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        # For an accepted suggestion what counts is the grade that it gave, whatever the model says by now.
        suggestion = entry.suggestion if entry.mark_id is None else "pass" if passes[entry.mark_id] else "fail"
        if suggestion in SUGGESTED and entry.wording not in learned and not entry.attached:
            found[suggestion][entry.wording].append(entry.id)
    return found


def offers(auditable: Population, previous: Audit | None) -> list[Offer]:
    offered: list[Offer] = []
    for effort in EFFORTS:
        plans = _plans(auditable, effort).values()
        samples = [sampling.Sample(plan.pool, plan.draws) for plan in plans]
        offered.append(Offer(effort, sampling.bounds(previous.number + 1 if previous else 1, samples)[1]))
        if all(plan.draws == plan.pool for plan in plans):
            return [*offered[:-1], Offer(effort, 0, sum(map(len, auditable.values())))]
    return offered


def latest(db: Session, question: Question) -> Audit | None:
    return db.scalar(select(Audit).filter_by(question_id=question.id).order_by(Audit.number.desc()).limit(1))


def start(db: Session, question: Question, author: Viewer, effort: int, chance: Random = _CHANCE) -> None:
    """Freeze the suggestions and draw the sample. The caller holds the question's lock."""
    check_auditor(author)
    previous = latest(db, question)
    if previous and Progress(db, question, previous).under_way:
        return
    if not suggestions.are_current(db, question):
        raise UserError(N_("The suggestions are being updated. Try again in a moment."))
    auditable = population(db, question, Board(db, question, author).all.entries)
    if not auditable or not 1 <= effort <= max(EFFORTS):
        raise UserError(N_("There are no suggestions to audit."))

    plans, pooled, drawn = _plans(auditable, effort), set(), set()
    for suggestion, plan in plans.items():
        pool = [id_ for ids in auditable[suggestion].values() if len(ids) < plan.common_from for id_ in ids]
        pooled.update(pool)
        drawn.update(chance.sample(pool, plan.draws))
    wordings = [(suggestion, *pair) for suggestion, by_wording in auditable.items() for pair in by_wording.items()]
    asked = sorted({wording for _, wording, ids in wordings if ids[0] not in pooled or drawn.intersection(ids)})
    # Shuffled, so that the order gives no suggestion away.
    turns = {wording: turn for turn, wording in enumerate(chance.sample(asked, len(asked)))}

    db.execute(update(Audit).filter_by(question_id=question.id).values(releaser_id=None))
    audit = Audit(
        question_id=question.id,
        number=previous.number + 1 if previous else 1,
        basis=suggestions.basis(question),
        pass_threshold=options_of(question).pass_threshold,
    )
    db.add(audit)
    db.flush()
    rows = [
        {"audit_id": audit.id, "answer_id": id_, "suggestion": suggestion, "turn": turns.get(wording)}
        | {"pooled": id_ in pooled, "drawn": id_ in drawn}
        for suggestion, wording, ids in wordings
        for id_ in ids
    ]
    db.connection().execute(insert(AuditedAnswer), rows)


def check_auditor(person: Viewer) -> None:
    if person.limited:
        raise UserError(N_("An audit samples the whole class, and you see only part of it."))


class Progress:
    """Where an audit stands. It is read from the grades, so undoing or changing one changes the result."""

    def __init__(self, db: Session, question: Question, audit: Audit) -> None:
        self.db, self.question, self.audit = db, question, audit
        self._items = select(AuditedAnswer.answer_id).join(Answer).where(AuditedAnswer.audit_id == audit.id)

    @cached_property
    def _turns(self) -> tuple[set[int], set[int]]:
        """All turns, and those still to take. A mark for a whole group does not show that this wording was read."""
        asked = self._items.with_only_columns(AuditedAnswer.turn, Answer.scope).where(AuditedAnswer.turn.is_not(None))
        rows = [(turn or 0, scope or 0) for turn, scope in self.db.execute(asked.distinct())]
        return {turn for turn, _ in rows}, {turn for turn, scope in rows if scope < Scope.WORDING}

    @property
    def total(self) -> int:
        return len(self._turns[0])

    @property
    def done(self) -> int:
        return self.total - len(self._turns[1])

    @property
    def under_way(self) -> bool:
        return not self.audit.stopped and self.done < self.total

    @property
    def finished(self) -> bool:
        return not self.audit.stopped and self.done == self.total

    def asked(self, viewer: Viewer) -> Group | None:
        """The wording to grade now."""
        if not self.under_way:
            return None
        turn = min(self._turns[1])
        answers = Answer.id.in_(self._items.where(AuditedAnswer.turn == turn).correlate(None))
        same = board.entries(self.db, viewer, answers)
        return Group(f"audit-{self.audit.id}-{turn}", Scope.WORDING, same) if same else None

    @cached_property
    def outcome(self) -> Outcome:
        """Of a finished audit."""
        passes, counts = _passes(self.question, self.audit.pass_threshold), {s: Counter[str]() for s in SUGGESTED}
        columns = (AuditedAnswer.suggestion, AuditedAnswer.turn, AuditedAnswer.pooled, AuditedAnswer.drawn)
        rows = self.db.execute(self._items.with_only_columns(*columns, Answer.mark_id, Answer.scope, Answer.current))
        for (suggestion, turn, pooled, drawn, mark_id, scope, current), many in Counter(rows.all()).items():
            wrong = turn is not None and passes[mark_id or 0] != (suggestion == "pass")
            facts = {
                "pool": pooled,
                "drawn": drawn,
                "drawn wrong": drawn and wrong,
                "checked": turn is not None,
                "wrong": wrong,
                "unchecked": current and (scope or 0) <= Scope.SUGGESTIONS,
            }
            counts[suggestion].update({name: many for name, holds in facts.items() if holds})
        samples = [sampling.Sample(count["pool"], count["drawn"], count["drawn wrong"]) for count in counts.values()]
        each, together = sampling.bounds(self.audit.number, samples)
        findings = {
            suggestion: Finding(count["checked"], count["wrong"], count["unchecked"], min(count["unchecked"], most))
            for (suggestion, count), most in zip(counts.items(), each, strict=True)
        }
        return Outcome(findings, min(together, sum(finding.most_wrong for finding in findings.values())))

    def ungraded(self, suggestion: str) -> list[int]:
        suggested = self._items.where(AuditedAnswer.suggestion == suggestion, Answer.attached.is_(None))
        return list(self.db.scalars(suggested.where(Answer.current, Answer.mark_id.is_(None))))


def finished(db: Session, question: Question, author: Viewer, audit_id: int | None) -> Progress:
    """The audit that the page showed, if it is complete and the latest."""
    check_auditor(author)
    audit = latest(db, question)
    if audit is None or audit.id != audit_id or not (progress := Progress(db, question, audit)).finished:
        raise UserError(N_("This audit is unfinished, or a newer one has begun."))
    return progress


def fitting_marks(question: Question, audit: Audit) -> dict[str, list[Mark]]:
    """The marks that each suggestion can become, the plainest first."""
    passes, by_points = _passes(question, audit.pass_threshold), sorted(question.marks, key=lambda mark: mark.points)
    passing = sorted((mark for mark in question.marks if passes[mark.id]), key=lambda mark: -mark.points)
    return {"pass": passing, "fail": [mark for mark in by_points if not passes[mark.id]]}


def fitting_mark(question: Question, audit: Audit, suggestion: str, mark_id: int | None) -> Mark:
    mark = marks.of(question, mark_id)
    if mark not in fitting_marks(question, audit)[suggestion]:
        raise UserError(N_("Choose a passing mark for the passes and a failing one for the fails."))
    return mark


def accept(progress: Progress, author: Viewer, suggestion: str, mark_id: int | None) -> Decision | None:
    """Accept the suggestions as the audit froze them: the bound says nothing about what the model thinks by now."""
    mark = fitting_mark(progress.question, progress.audit, suggestion, mark_id)
    waiting = progress.ungraded(suggestion)
    return decisions.give(progress.db, progress.question, author, Scope.SUGGESTIONS, waiting, mark, confirmed=None)


def _plans(auditable: Population, effort: int) -> dict[str, sampling.Plan]:
    return sampling.plans({name: list(map(len, ids.values())) for name, ids in auditable.items()}, effort)


def _passes(question: Question, threshold: float) -> dict[int, bool]:
    return {
        mark_id: Options(pass_threshold=threshold).is_pass(score) for mark_id, score in marks.scores(question).items()
    }
