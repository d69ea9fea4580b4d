"""A worker process: `python -m workers QUEUE...`. `groupgrade serve` and `groupgrade worker` start and watch these."""

import logging
import os
import sys
import threading
import time

from redis import Redis, RedisError
from rq import SimpleWorker
from sqlalchemy.exc import OperationalError

from lti_tool.grading import erasure, keys, tasks, uploads, visits
from lti_tool.grading.health import report_presence
from lti_tool.grading.kinds import CHUNKS, MODELS
from lti_tool.grading.tool import Tool
from lti_tool.logs import configure_logging, log_unexpected
from workers import shared

log = logging.getLogger("workers")

#: Seconds between looks for lost work, and between clear-outs of what has expired.
SWEEP, TIDY = 0.5, 3600
#: Seconds after which Redis forgets a silent worker. RQ polls 15 seconds sooner.
WORKER_TTL = 20


class Worker(SimpleWorker):
    """Does not fork, which is what keeps the models loaded."""

    #: Seconds between tries to reach a Redis that is down. RQ's own back-off grows to a minute.
    max_connection_wait_time = 2.0

    def set_shutdown_requested_date(self) -> None:
        """Nothing: this runs in a signal handler, where an error from Redis would surface inside the job."""


def keep_house(tool: Tool, queues: list[str]) -> None:
    tidied = -float("inf")
    while True:
        try:
            report_presence(tool, queues)
            tasks.sweep(tool)
            if time.monotonic() - tidied > TIDY:
                tidied = time.monotonic()
                for module in (visits, uploads, keys):
                    with tool.session.begin() as db:
                        module.forget_expired(db)
                erasure.apply_retention(tool)
        except (RedisError, OperationalError) as error:
            log.warning("Cannot look for lost work: %s", type(error).__name__)
            time.sleep(2)
        except Exception as error:
            log_unexpected(error)
            time.sleep(2)
        time.sleep(SWEEP)


def main(names: list[str]) -> None:
    tool = shared.tool()
    configure_logging(tool.settings)
    if MODELS in names:
        shared.engine()
        # Grouping takes every cycle it is given. Students handing in on the same machine come first,
        # but at a lower priority than this a busy machine would all but stop it.
        os.nice(10)
        names = [*names, CHUNKS]
    threading.Thread(target=keep_house, args=(tool, names), daemon=True).start()
    redis = Redis.from_url(tool.settings.queue_url)
    queues = [tasks.queue(name, redis) for name in names]
    Worker(queues, connection=redis, serializer="json", worker_ttl=WORKER_TTL).work(logging_level="WARNING")


if __name__ == "__main__":
    main(sys.argv[1:])
