"""Audits: the teacher grades a random sample of the suggestions blind, and learns how many others may be wrong."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from random import Random, SystemRandom
from typing import NamedTuple

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.decisions import Decision, Scope, Standing
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import board, decisions, marks, standing
from lti_tool.grading.marking.board import Board, Entry, Group
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import audit_draw, sampling, suggestions
from lti_tool.grading.suggesting.audit_draw import Population
from lti_tool.messages import N_, UserError
from nlp.reading.wording import wording_of
from nlp.types import Options

SUGGESTED = ("pass", "fail")
_CHANCE = SystemRandom()


class Prospect(NamedTuple):
    """What a new audit would cover."""

    #: How many answers it would speak for, and how many ungraded ones have no suggestion to audit.
    auditable: int
    unsure: int
    offers: list[audit_draw.Offer]


@dataclass
class _Tally:
    """Counts an audit's answers with one suggestion."""

    pooled: int = 0
    drawn: int = 0
    drawn_wrong: int = 0
    #: These include the common wordings, which are asked about without a draw.
    checked: int = 0
    wrong: int = 0
    unchecked: int = 0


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
    learned = {entry.wording for entry in entries if _by_a_teacher(entry.scope)}
    learned |= {wording_of(text) for text, _ in examples_of(db, question)}
    verdicts = _verdicts(question, options_of(question).pass_threshold)
    found: Population = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        # For an accepted suggestion what counts is the grade that it gave, whatever the model says by now.
        suggestion = entry.suggestion if entry.mark_id is None else verdicts[entry.mark_id]
        if suggestion in SUGGESTED and entry.wording not in learned and not entry.attached:
            found[suggestion][entry.wording].append(entry.id)
    return found


def prospect(db: Session, question: Question, entries: list[Entry], previous: Audit | None) -> Prospect:
    auditable = population(db, question, entries)
    return Prospect(
        auditable=audit_draw.size(auditable),
        unsure=sum(entry.suggestion == "unsure" and not entry.mark_id for entry in entries),
        offers=audit_draw.offers(auditable, _number_after(previous)),
    )


def is_outdated(question: Question, audit: Audit) -> bool:
    """Whether the key, the settings or the engine have changed since it began."""
    return audit.basis != suggestions.basis(question)


def latest(db: Session, question: Question) -> Audit | None:
    return db.scalar(select(Audit).filter_by(question_id=question.id).order_by(Audit.number.desc()).limit(1))


def start(db: Session, question: Question, author: Viewer, effort: int, chance: Random = _CHANCE) -> None:
    """Freeze the suggestions and draw the sample. The caller holds the question's lock, here and below."""
    _check_auditor(author)
    previous = latest(db, question)
    if previous and Progress(db, question, previous).under_way:
        return
    if not suggestions.are_current(db, question):
        raise UserError(N_("The suggestions are being updated. Try again in a moment."))
    auditable = population(db, question, Board(db, question, author).all.entries)
    if not auditable or not 1 <= effort <= max(audit_draw.EFFORTS):
        raise UserError(N_("There are no suggestions to audit."))

    draw = audit_draw.draw(auditable, effort, chance)
    dismiss_releaser(db, question)
    audit = Audit(
        question_id=question.id,
        number=_number_after(previous),
        basis=suggestions.basis(question),
        pass_threshold=options_of(question).pass_threshold,
    )
    db.add(audit)
    db.flush()
    _freeze(db, audit, auditable, draw)


def _freeze(db: Session, audit: Audit, auditable: Population, draw: audit_draw.Draw) -> None:
    rows = []
    for suggestion, wordings in auditable.items():
        for wording, answer_ids in wordings.items():
            shared = {"audit_id": audit.id, "suggestion": suggestion, "turn": draw.turns.get(wording)}
            for answer_id in answer_ids:
                own = {"answer_id": answer_id, "pooled": answer_id in draw.pooled, "drawn": answer_id in draw.drawn}
                rows.append(shared | own)
    db.connection().execute(insert(AuditedAnswer), rows)


def stop(db: Session, question: Question, author: Viewer, audit_id: int | None) -> None:
    """Give up the audit that the page showed, if it is still under way."""
    _check_auditor(author)
    audit = latest(db, question)
    if audit and audit.id == audit_id and Progress(db, question, audit).under_way:
        audit.stopped = True


def decide(
    db: Session, question: Question, author: Viewer, target: str, mark_id: int | None, reply: decisions.Reply
) -> Decision | None:
    """Grade the wording whose turn it is, if that is the one that the page showed as `target`."""
    _check_auditor(author)
    audit = latest(db, question)
    asked = Progress(db, question, audit).asked(author) if audit else None
    group = board.sealed(asked, target)
    if reply.choice == decisions.KEEP:
        # The sample needs a verdict on this wording, and she has chosen to adopt her colleague's.
        mark_id = group.colleagues_verdict or mark_id
        reply = decisions.Reply()
    return decisions.decide(db, question, author, group, marks.of(question, mark_id), reply)


def dismiss_releaser(db: Session, question: Question) -> None:
    """End automatic release under any of the question's audits."""
    db.execute(update(Audit).filter_by(question_id=question.id).values(releaser_id=None))


def _check_auditor(person: Viewer) -> None:
    if person.limited:
        raise UserError(N_("An audit samples the whole class, and you see only part of it."))


class Progress:
    """Where an audit stands. It is read from the grades, so undoing or changing one changes the result."""

    def __init__(self, db: Session, question: Question, audit: Audit) -> None:
        self.db = db
        self.question = question
        self.audit = audit
        self._items = select(AuditedAnswer.answer_id).join(Answer).where(AuditedAnswer.audit_id == audit.id)
        self._items = self._items.outerjoin(Standing, standing.on(question.criteria[0]))

    @cached_property
    def _turns(self) -> list[tuple[int, int]]:
        """Each turn, with each scope at which its answers are graded."""
        asked = self._items.with_only_columns(AuditedAnswer.turn, Standing.scope).where(AuditedAnswer.turn.is_not(None))
        return [(turn or 0, scope or 0) for turn, scope in self.db.execute(asked.distinct())]

    @property
    def _turns_left(self) -> set[int]:
        """A mark for a whole group does not show that this wording was read."""
        return {turn for turn, scope in self._turns if scope < Scope.WORDING}

    @property
    def total(self) -> int:
        return len({turn for turn, _ in self._turns})

    @property
    def done(self) -> int:
        return self.total - len(self._turns_left)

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
        turn = min(self._turns_left)
        answers = Answer.id.in_(self._items.where(AuditedAnswer.turn == turn).correlate(None))
        same = board.entries(self.db, viewer, self.question.criteria[0], answers)
        return Group(f"audit-{self.audit.id}-{turn}", Scope.WORDING, same) if same else None

    @cached_property
    def outcome(self) -> Outcome:
        """Of a finished audit."""
        tallies = self._tallies()
        samples = [sampling.Sample(tally.pooled, tally.drawn, tally.drawn_wrong) for tally in tallies.values()]
        each, together = sampling.bounds(self.audit.number, samples)
        findings = {}
        for (suggestion, tally), bound in zip(tallies.items(), each, strict=True):
            findings[suggestion] = Finding(tally.checked, tally.wrong, tally.unchecked, min(tally.unchecked, bound))
        summed = sum(finding.most_wrong for finding in findings.values())
        return Outcome(findings, min(together, summed))

    def _tallies(self) -> dict[str, _Tally]:
        verdicts = _verdicts(self.question, self.audit.pass_threshold)
        frozen = (AuditedAnswer.suggestion, AuditedAnswer.turn, AuditedAnswer.pooled, AuditedAnswer.drawn)
        rows = self.db.execute(self._items.with_only_columns(*frozen, Standing.mark_id, Standing.scope, Answer.current))
        tallies = {suggestion: _Tally() for suggestion in SUGGESTED}
        for row, count in Counter(rows.all()).items():
            tally = tallies[row.suggestion]
            checked = row.turn is not None
            wrong = checked and verdicts[row.mark_id] != row.suggestion
            if row.pooled:
                tally.pooled += count
            if row.drawn:
                tally.drawn += count
            if row.drawn and wrong:
                tally.drawn_wrong += count
            if checked:
                tally.checked += count
            if wrong:
                tally.wrong += count
            if row.current and not _by_a_teacher(row.scope):
                tally.unchecked += count
        return tallies

    def ungraded(self, suggestion: str) -> list[int]:
        suggested = self._items.where(AuditedAnswer.suggestion == suggestion, Answer.attached.is_(None))
        return list(self.db.scalars(suggested.where(Answer.current, Standing.mark_id.is_(None))))


def finished(db: Session, question: Question, author: Viewer, audit_id: int | None) -> Progress:
    """The audit that the page showed, if it is complete and the latest."""
    _check_auditor(author)
    audit = latest(db, question)
    if audit and audit.id == audit_id:
        progress = Progress(db, question, audit)
        if progress.finished:
            return progress
    raise UserError(N_("This audit is unfinished, or a newer one has begun."))


def fitting_marks(question: Question, audit: Audit) -> dict[str, list[Mark]]:
    """The marks that each suggestion can become, the plainest first."""
    verdicts = _verdicts(question, audit.pass_threshold)
    passing = [mark for mark in question.marks if verdicts[mark.id] == "pass"]
    failing = [mark for mark in question.marks if verdicts[mark.id] == "fail"]
    return {
        "pass": sorted(passing, key=lambda mark: -mark.points),
        "fail": sorted(failing, key=lambda mark: mark.points),
    }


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


def _number_after(previous: Audit | None) -> int:
    return previous.number + 1 if previous else 1


def _by_a_teacher(scope: int | None) -> bool:
    """Whether an answer has a grade that is more than an accepted suggestion."""
    return (scope or 0) > Scope.SUGGESTIONS


def _verdicts(question: Question, pass_threshold: float) -> dict[int, str]:
    """The suggestion that each mark agrees with, by its id."""
    passing = marks.passing(question, Options(pass_threshold=pass_threshold))
    return {mark.id: "pass" if mark.id in passing else "fail" for mark in question.marks}
