"""What every worker does beside its jobs, each chore on a thread of its own so that a long one delays no other."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from redis import RedisError
from sqlalchemy.exc import OperationalError

from lti_tool.engines import version_for
from lti_tool.grading.launch import visits
from lti_tool.grading.privacy import erasure
from lti_tool.grading.suggesting import analysis
from lti_tool.grading.uploading import uploads
from lti_tool.jobs import tasks
from lti_tool.jobs.health import report_presence
from lti_tool.jobs.kinds import MODELS
from lti_tool.logs import log_unexpected
from lti_tool.runtime import signing_keys
from lti_tool.runtime.tool import Tool

log = logging.getLogger("workers")

#: Seconds between looks for lost work.
SWEEP = 0.5
#: Seconds between tries to empty the files that still hold what was erased.
CLEAR_COPIES = 2
#: Seconds between clear-outs of what has expired.
TIDY = 3600
#: A chore that fails rests for its usual interval, held within these seconds.
SHORTEST_REST = 2
LONGEST_REST = 60


def start(tool: Tool, queues: Sequence[str]) -> None:
    _repeat(lambda: report_presence(tool, queues), SWEEP, "report to the queue")
    _repeat(lambda: tasks.sweep(tool), SWEEP, "look for lost work")
    _repeat(lambda: tidy(tool), TIDY, "clear out what has expired")
    _repeat(lambda: erasure.clear_copies(tool), CLEAR_COPIES, "clear the copies of what was erased")
    if MODELS in queues:
        _repeat(lambda: renew_suggestions(tool), TIDY, "look for outdated suggestions")


def tidy(tool: Tool) -> None:
    for module in (visits, uploads, signing_keys):
        with tool.session.begin() as db:
            module.forget_expired(db)
    erasure.apply_retention(tool)


def renew_suggestions(tool: Tool) -> None:
    with tool.session() as db:
        analysis.request_outdated(db, version_for(tool.settings))
        tasks.commit(tool, db)


def _repeat(chore: Callable[[], object], seconds: float, purpose: str) -> None:
    after_error = min(max(seconds, SHORTEST_REST), LONGEST_REST)

    def loop() -> None:
        while True:
            try:
                chore()
            except (RedisError, OperationalError) as error:
                log.warning("Cannot %s: %s", purpose, type(error).__name__)
                time.sleep(after_error)
            except Exception as error:
                log_unexpected(error)
                time.sleep(after_error)
            else:
                time.sleep(seconds)

    threading.Thread(target=loop, daemon=True).start()
