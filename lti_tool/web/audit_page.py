"""What the grading page shows of an audit: a card to grade, or the offer of one and the last one's result."""

from typing import Any

from lti_tool.db.activities import Question
from lti_tool.grading.marking.entries import read_sheet
from lti_tool.grading.suggesting import acceptance, audit_progress, audits, automatic_release, bases
from lti_tool.web import context


def view(question: Question) -> dict[str, Any]:
    """`view` names the template. The others are its values."""
    db = context.db()
    viewer = context.viewer()
    progress = audit_progress.latest(db, question)
    if progress and progress.under_way:
        turn = progress.turn(viewer)
        return {"view": "sample", "progress": progress, "turn": turn, "asked": turn.wording if turn else None}

    sheet = read_sheet(db, question, viewer)
    auditable = audits.population(db, question, sheet)
    undecided = [entry for entries in sheet.values() for entry in entries if entry.mark_id is None]
    return {
        "view": "audit",
        "progress": progress,
        "updating": not bases.are_current(db, question),
        "auditable": sum(map(len, auditable.values())),
        "offers": audits.offers(auditable, progress),
        "undecided": len(undecided),
        "doubts": sum(not entry.sure for entry in undecided),
        "acceptance": acceptance.of(progress, sheet),
        "releasing": automatic_release.is_on(progress),
        "released_marks": automatic_release.marks_given(progress) if progress else [],
        "outdated": progress and audits.is_outdated(question, progress.audit),
    }
