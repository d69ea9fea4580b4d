"""What every worker does beside its jobs, each chore on a thread of its own so that a long one delays no other."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from redis import RedisError
from sqlalchemy.exc import OperationalError

from lti_tool.grading import erasure, keys, tasks, uploads, visits
from lti_tool.grading.health import report_presence
from lti_tool.grading.tool import Tool
from lti_tool.logs import log_unexpected

log = logging.getLogger("workers")

#: Seconds between looks for lost work.
SWEEP = 0.5
#: Seconds between clear-outs of what has expired.
TIDY = 3600
#: Seconds that a chore rests after a fault.
SETBACK = 2


def start(tool: Tool, queues: Sequence[str]) -> None:
    _repeat(lambda: report_presence(tool, queues), SWEEP, "report to the queue")
    _repeat(lambda: tasks.sweep(tool), SWEEP, "look for lost work")
    _repeat(lambda: tidy(tool), TIDY, "clear out what has expired", after_fault=60)


def tidy(tool: Tool) -> None:
    for module in (visits, uploads, keys):
        with tool.session.begin() as db:
            module.forget_expired(db)
    erasure.apply_retention(tool)


def _repeat(chore: Callable[[], None], seconds: float, purpose: str, after_fault: float = SETBACK) -> None:
    def loop() -> None:
        while True:
            try:
                chore()
            except (RedisError, OperationalError) as error:
                log.warning("Cannot %s: %s", purpose, type(error).__name__)
                time.sleep(after_fault)
            except Exception as error:
                log_unexpected(error)
                time.sleep(after_fault)
            else:
                time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()
