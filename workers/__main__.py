"""A worker process: `python -m workers QUEUE...`. `groupgrade serve` and `groupgrade worker` start and watch these."""

import logging
import sys
import threading
import time

from redis import Redis, RedisError
from rq import SimpleWorker
from sqlalchemy.exc import OperationalError

from lti_tool.grading import tasks, uploads, visits
from lti_tool.grading.kinds import MODELS
from lti_tool.grading.tool import Tool
from lti_tool.logs import configure_logging
from workers import shared

log = logging.getLogger("workers")

#: Seconds between looks for lost work, and between clear-outs of what has expired.
SWEEP, TIDY = 0.5, 3600
#: Seconds after which Redis forgets a silent worker. RQ polls 15 seconds sooner.
WORKER_TTL = 20


def keep_house(tool: Tool) -> None:
    tidied = -float("inf")
    while True:
        try:
            tasks.sweep(tool)
            if time.monotonic() - tidied > TIDY:
                with tool.session.begin() as db:
                    visits.forget_expired(db)
                    uploads.forget_expired(db)
                tidied = time.monotonic()
        except (RedisError, OperationalError) as error:
            log.warning("Cannot look for lost work: %s", type(error).__name__)
            time.sleep(2)
        time.sleep(SWEEP)


def main(names: list[str]) -> None:
    configure_logging()
    tool = shared.tool()
    threading.Thread(target=keep_house, args=(tool,), daemon=True).start()
    if MODELS in names:
        shared.engine()
    redis = Redis.from_url(tool.settings.queue_url)
    # SimpleWorker does not fork, which is what keeps the models loaded.
    queues = [tasks.queue(name, redis) for name in names]
    SimpleWorker(queues, connection=redis, serializer="json", worker_ttl=WORKER_TTL).work(logging_level="WARNING")


if __name__ == "__main__":
    main(sys.argv[1:])
