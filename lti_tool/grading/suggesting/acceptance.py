"""Turning the suggestions that an audit speaks for into grades, all in one step."""

from dataclasses import dataclass

from lti_tool.db.decisions import Decision, Scope
from lti_tool.db.rubrics import Mark
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import decisions
from lti_tool.grading.marking.entries import Sheet, read_sheet, split
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import audits
from lti_tool.grading.suggesting.audit_progress import Progress
from lti_tool.messages import N_, UserError


@dataclass(frozen=True)
class Acceptance:
    #: The ids of the answers that would get each mark, in the rubric's order.
    answer_ids: dict[Mark, list[int]]

    def __len__(self) -> int:
        return sum(map(len, self.answer_ids.values()))

    @property
    def seal(self) -> str:
        return fingerprint([(mark.id, mark.points, answer_ids) for mark, answer_ids in self.answer_ids.items()])


def of(progress: Progress | None, sheet: Sheet) -> Acceptance:
    """Those that a passed audit froze, and that are still sure of the same mark. Its bound holds for any part."""
    if not (progress and progress.passed):
        return Acceptance({})
    frozen = {(row.answer_id, row.mark_id) for row in progress.everything}
    answer_ids = {}
    for criterion, entries in sheet.items():
        waiting = [entry for entry in entries if entry.mark_id is None and entry.sure and not entry.attached]
        by_mark = split(waiting, lambda entry: entry.suggested_mark_id)
        for mark in reversed(criterion.ladder):
            if covered := [entry.id for entry in by_mark.get(mark.id, ()) if (entry.id, mark.id) in frozen]:
                answer_ids[mark] = covered
    return Acceptance(answer_ids)


def accept(progress: Progress, author: Viewer, seal: str) -> Decision | None:
    """Under the question's lock. `seal` is that of the counts that she was shown."""
    db = progress.db
    question = progress.question
    audits.check_current(db, question)
    acceptance = of(progress, read_sheet(db, question, author))
    if not acceptance:
        return None
    if seal != acceptance.seal:
        raise UserError(N_("The suggestions have changed since you saw them, so none was accepted. Look again."))
    given = list(acceptance.answer_ids.items())
    return decisions.give_together(db, question, author, Scope.SUGGESTIONS, given, confirmed=None)
