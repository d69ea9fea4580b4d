"""Audits: the teacher grades a random sample of the suggestions blind, and learns how many others may be wrong.

Whoever changes anything here holds the question's lock.
"""

from collections import defaultdict
from random import Random, SystemRandom

from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.decisions import Decision
from lti_tool.grading.marking import decisions, marks, suggested
from lti_tool.grading.marking.entries import Entry, Sheet, read_sheet
from lti_tool.grading.marking.examples import examples_of
from lti_tool.grading.marking.groups import sealed
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import audit_draw, audit_progress, bases, suggestions
from lti_tool.grading.suggesting.audit_draw import Card
from lti_tool.grading.suggesting.audit_progress import Progress
from lti_tool.messages import N_, UserError
from nlp.reading.wording import wording_of

_CHANCE = SystemRandom()

Cards = dict[Card, list[Entry]]


def waiting(db: Session, question: Question, sheet: Sheet) -> Cards:
    """The sure suggestions that an audit can speak for, and that have not been accepted."""
    return {card: same for card, same in _unlearned(db, question, sheet).items() if all(map(_is_waiting, same))}


def population(db: Session, question: Question, sheet: Sheet) -> Cards:
    """What a new audit would cover: the suggestions that are waiting or, if none is, those that were accepted."""
    if cards := waiting(db, question, sheet):
        return cards
    unlearned = _unlearned(db, question, sheet)
    accepted = {card: [entry for entry in same if entry.mark_id] for card, same in unlearned.items()}
    return {card: same for card, same in accepted.items() if same}


def _unlearned(db: Session, question: Question, sheet: Sheet) -> Cards:
    """The model has learned from no answer with these wordings. A blank is left to the teacher: it takes one key."""
    cards = defaultdict(list)
    for criterion, entries in sheet.items():
        learned = {entry.wording for entry in entries if entry.by_a_teacher}
        if criterion.is_whole:
            learned.update(wording_of(text) for text, _ in examples_of(db, question))
        for entry in entries:
            if entry.wording and entry.wording not in learned and not entry.attached:
                cards[Card(criterion.id, entry.wording)].append(entry)
    return cards


def _is_waiting(entry: Entry) -> bool:
    return entry.mark_id is None and bool(entry.sure)


def offers(cards: Cards, previous: Progress | None) -> list[audit_draw.Offer]:
    """None that would save her little."""
    return audit_draw.offers(_ids(cards), _number_after(previous))


def is_outdated(question: Question, audit: Audit) -> bool:
    """Whether the key, the rubric, the settings or the engine have changed since it began."""
    return audit.basis != bases.of_question(question)


def is_blind(db: Session, question: Question) -> bool:
    """Whether an audit is under way, in which a suggestion that she saw would sway her."""
    progress = audit_progress.latest(db, question)
    return bool(progress and progress.under_way)


def start(db: Session, question: Question, author: Viewer, effort: int, chance: Random = _CHANCE) -> None:
    """Freeze the suggestions and draw the sample."""
    _check_auditor(author)
    previous = audit_progress.latest(db, question)
    if previous and previous.under_way:
        return
    check_current(db, question)
    cards = population(db, question, read_sheet(db, question, author))
    if not 1 <= effort <= max(audit_draw.EFFORTS) or not audit_draw.saves(len(cards), effort):
        raise UserError(N_("There are too few sure suggestions for an audit to save you work."))

    audited = {card.criterion_id for card in cards}
    criteria = [criterion for criterion in question.criteria if criterion.id in audited]
    end_release(db, question, N_("A new audit has begun."))
    audit = Audit(
        question_id=question.id,
        number=_number_after(previous),
        basis=bases.of_question(question),
        statements={str(criterion.id): suggested.statements(criterion) for criterion in criteria},
    )
    db.add(audit)
    db.flush()
    _freeze(db, audit, cards, audit_draw.draw(_ids(cards), effort, chance))


def _freeze(db: Session, audit: Audit, cards: Cards, draw: audit_draw.Draw) -> None:
    least_certain_first = sorted(cards, key=lambda card: cards[card][0].certainty)
    weak = set(least_certain_first[: len(cards) // 2])
    rows = []
    for card, same in cards.items():
        shared = {"audit_id": audit.id, "criterion_id": card.criterion_id, "turn": draw.turns.get(card)}
        shared |= {"pooled": card in draw.pooled, "weak": card in weak}
        for entry in same:
            # For an accepted suggestion what counts is the grade that it gave, whatever the model says by now.
            mark_id = entry.mark_id or entry.suggested_mark_id
            rows.append(shared | {"answer_id": entry.id, "mark_id": mark_id, "drawn": (card, entry.id) in draw.drawn})
    db.connection().execute(insert(AuditedAnswer), rows)


def stop(db: Session, question: Question, author: Viewer, audit_id: int | None) -> None:
    """Give up the audit that the page showed, if it is still under way."""
    _check_auditor(author)
    progress = audit_progress.latest(db, question)
    if progress and progress.audit.id == audit_id and progress.under_way:
        progress.audit.stopped = True
        suggestions.refresh(db, question)


def decide(
    db: Session, question: Question, author: Viewer, target: str, mark_id: int | None, reply: decisions.Reply
) -> Decision | None:
    """Grade the card whose turn it is, if that is the one that the page showed as `target`."""
    _check_auditor(author)
    progress = audit_progress.latest(db, question)
    turn = progress.turn(author) if progress else None
    group = sealed(turn.wording if turn else None, target)
    if reply.choice == decisions.KEEP:
        # The sample needs a verdict on this wording, and she has chosen to adopt her colleague's.
        mark_id = group.colleagues_verdict or mark_id
        reply = decisions.Reply()
    mark = marks.of(question, mark_id)
    if turn is None or mark.criterion is not turn.criterion:
        raise UserError(N_("This question has no such mark."))
    made = decisions.decide(db, question, author, group, mark, reply)
    if not is_blind(db, question):
        suggestions.refresh(db, question)
    return made


def passed(db: Session, question: Question, author: Viewer, audit_id: int | None) -> Progress:
    """The audit that the page showed, if it is the latest, is complete, and found few enough wrong."""
    _check_auditor(author)
    progress = audit_progress.latest(db, question)
    if not (progress and progress.audit.id == audit_id and progress.finished):
        raise UserError(N_("This audit is unfinished, or a newer one has begun."))
    if progress.failed:
        raise UserError(N_("The audit found too many wrong. Settle the doubts first."))
    return progress


def end_release(db: Session, question: Question, lapse: str | None) -> None:
    """End automatic release under any of the question's audits. `lapse` tells the teachers why."""
    releasing = update(Audit).filter_by(question_id=question.id).where(Audit.releaser_id.is_not(None))
    db.execute(releasing.values(releaser_id=None, lapse=lapse))


def check_current(db: Session, question: Question) -> None:
    if not bases.are_current(db, question):
        raise UserError(N_("The suggestions are being updated. Try again in a moment."))


def _check_auditor(person: Viewer) -> None:
    if person.limited:
        raise UserError(N_("An audit samples the whole class, and you see only part of it."))


def _ids(cards: Cards) -> audit_draw.Population:
    return {card: [entry.id for entry in same] for card, same in cards.items()}


def _number_after(previous: Progress | None) -> int:
    return previous.audit.number + 1 if previous else 1
