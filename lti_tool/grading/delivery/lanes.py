"""Having a few lots on their way at once, and fewer when the LMS asks for that."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from lti_tool.grading.delivery.delivery_turn import Turn, TurnOver
from lti_tool.grading.delivery.lots import Lot
from lti_tool.lms.errors import Throttled

#: The most lots on their way at once, to any LMS. Canvas throttles a token at about twelve requests.
MOST = 6
#: Seconds of silence before going on in fewer lanes.
PAUSE = 0.5


class Lanes:
    """Those of one turn."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._most = MOST

    def run(self, lots: Sequence[Lot], step: Callable[[Lot], None]) -> None:
        """Whatever is raised, no request is still on its way by then. Throttling may leave some lots undone."""
        if not lots:
            return
        width = min(self._most, lots[0].gradebook.lanes, len(lots))
        halted = Event()

        def unless_halted(lot: Lot) -> None:
            if halted.is_set():
                return
            try:
                step(lot)
                self._turn.check_time()
            except Exception:
                halted.set()
                raise

        with ThreadPoolExecutor(width) as pool:
            steps = [pool.submit(unless_halted, lot) for lot in lots]
        errors = [error for one in steps if (error := one.exception())]
        if not errors:
            return
        if width > 1 and all(isinstance(error, Throttled) for error in errors):
            self._most = width // 2
            time.sleep(PAUSE)
            return
        raise next((error for error in errors if not isinstance(error, TurnOver)), errors[0])
