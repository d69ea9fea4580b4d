"""Taking a few students through the gradebook together: read, write where that does no damage, read back.

This runs in a thread of its own, so it leaves the database to its caller.
"""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from lti_tool.db.releases import DeliveryState
from lti_tool.grading.delivery.handover import Handover, Outcome
from lti_tool.lms.errors import ConsentNeeded, LmsError, Stale, Throttled, TransientError, Untried
from lti_tool.lms.gradebook import FRESH, Change, Grade, Gradebook, about_one_student


class Lot:
    def __init__(self, gradebook: Gradebook, handovers: Sequence[Handover]) -> None:
        self.gradebook = gradebook
        self.handovers = handovers
        #: What became of each student whose turn has come.
        self.results: dict[Handover, Outcome | LmsError] = {}
        #: Those for whom a write may have left.
        self.written: set[Handover] = set()

    def send(self, still_waiting: Callable[[Collection[int]], Collection[int]]) -> None:
        """`still_waiting` is asked about delivery ids, just before their grades leave."""
        with self._shared_errors():
            started = time.monotonic()
            found = self._read([handover for handover in self.handovers if handover not in self.results])
            due = {one: cell for one, cell in found.items() if not self._settle(one, one.without_writing, cell)}
            if not due:
                return
            waiting = still_waiting([handover.delivery.id for handover in due])
            for handover in [handover for handover in due if handover.delivery.id not in waiting]:
                self.results[handover] = {"state": DeliveryState.REPLACED}
                del due[handover]
            if len(self.handovers) > 1 and time.monotonic() - started > FRESH:
                raise Untried
            self._write(due)

    def reread(self) -> None:
        with self._shared_errors():
            for handover, cell in self._read(self.handovers).items():
                self._settle(handover, handover.reread, cell)

    def _write(self, due: dict[Handover, Grade]) -> None:
        if not due:
            return
        self.written.update(due)
        with about_one_student():
            refusals = self.gradebook.write_lot({one.user_id: Change(one.grade, cell) for one, cell in due.items()})
        judges = {}
        for handover in due:
            refusal = refusals.get(handover.user_id)
            if refusal is None:
                judges[handover] = handover.after_writing
            elif isinstance(refusal, Stale):
                judges[handover] = handover.after_a_change
            else:
                self.results[handover] = refusal
        for handover, cell in self._read(judges).items():
            self._settle(handover, judges[handover], cell)

    def _read(self, handovers: Collection[Handover]) -> dict[Handover, Grade]:
        """The cells that could be read. The other students get their errors."""
        if not handovers:
            return {}
        with about_one_student():
            replies = self.gradebook.read_lot({handover.user_id: handover.grade for handover in handovers})
            by_handover = {handover: replies[handover.user_id] for handover in handovers}
        self.results |= {one: reply for one, reply in by_handover.items() if isinstance(reply, LmsError)}
        return {one: reply for one, reply in by_handover.items() if isinstance(reply, Grade)}

    def _settle(self, handover: Handover, judge: Callable[[Grade], Outcome | None], cell: Grade) -> bool:
        """Tells whether the cell settles it."""
        try:
            with about_one_student():
                if outcome := judge(cell):
                    self.results[handover] = outcome
        except (Throttled, ConsentNeeded):
            raise
        except LmsError as error:
            self.results[handover] = error
        return handover in self.results

    @contextmanager
    def _shared_errors(self) -> Iterator[None]:
        """One student may be the cause of an error that all have met, so each gets another try alone."""
        try:
            yield
        except ConsentNeeded:
            raise
        except LmsError as error:
            # A write whose reply was lost may still be under way, and must get time to finish.
            must_wait = isinstance(error, Throttled) or (isinstance(error, TransientError) and bool(self.written))
            theirs = error if must_wait or len(self.handovers) == 1 else Untried()
            for handover in self.handovers:
                self.results.setdefault(handover, theirs)
            if isinstance(error, Throttled):
                raise


def lots_of(gradebook: Gradebook, handovers: Sequence[Handover], alone: Collection[Handover] = ()) -> list[Lot]:
    together = [handover for handover in handovers if handover not in alone]
    groups = [together[start : start + gradebook.lot] for start in range(0, len(together), gradebook.lot)]
    groups += [[handover] for handover in handovers if handover in alone]
    return [Lot(gradebook, group) for group in groups]
