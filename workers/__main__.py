"""A worker process: `python -m workers QUEUE...`. `groupgrade serve` and `groupgrade worker` start and watch these."""

import os
import sys
from contextlib import ExitStack
from typing import TypeVar

from redis import Redis

from lti_tool.jobs import tasks
from lti_tool.jobs.kinds import CHUNKS, MODELS
from lti_tool.logs import configure_logging
from workers import housekeeping, shared
from workers.threads import SecondWorker, SideBySideJob, Worker, finish_lms_jobs

W = TypeVar("W", bound=Worker)

#: Seconds after which Redis forgets a silent worker. RQ polls 15 seconds sooner.
WORKER_TTL = 20
#: Seconds for which one thread keeps Python while another waits. At the usual 0.005 a small job crawls beside a large.
SWITCH_INTERVAL = 0.001
#: Grouping takes every cycle it is given. Students handing in on the same machine come first, but at a lower priority
#: than this a busy machine would all but stop it.
NICENESS = 10


def main(names: list[str]) -> None:
    tool = shared.tool()
    configure_logging(tool.settings)
    # On the way out, jobs in hand may finish for as long as the supervisor lets them.
    with ExitStack() as stopping:
        stopping.callback(finish_lms_jobs)
        if MODELS in names:
            shared.engine()
            os.nice(NICENESS)
            sys.setswitchinterval(SWITCH_INTERVAL)
            heavy = _worker(SecondWorker, [CHUNKS])
            heavy.start()
            stopping.callback(heavy.finish)
        housekeeping.start(tool, names)
        _worker(Worker, names).work(logging_level="WARNING")


def _worker(kind: type[W], names: list[str]) -> W:
    redis = Redis.from_url(shared.tool().settings.queue_url)
    queues = [tasks.queue(name, redis) for name in names]
    return kind(queues, connection=redis, serializer="json", worker_ttl=WORKER_TTL, job_class=SideBySideJob)


if __name__ == "__main__":
    main(sys.argv[1:])
