"""A worker process: `python -m workers QUEUE...`. `groupgrade serve` and `groupgrade worker` start and watch these."""

import os
import sys
import threading

from redis import Redis
from rq import SimpleWorker
from rq.job import Job
from rq.worker import DequeueStrategy

from lti_tool.grading import tasks
from lti_tool.grading.kinds import CHUNKS, LMS, MODELS
from lti_tool.logs import configure_logging, log_unexpected
from workers import housekeeping, shared

#: Seconds after which Redis forgets a silent worker. RQ polls 15 seconds sooner.
WORKER_TTL = 20
#: LMS jobs at once, each with a database connection. `grading.turns` gives one LMS at most a sixth of them.
LMS_THREADS = 48

_free_threads = threading.Semaphore(LMS_THREADS)


class Worker(SimpleWorker):
    """Does not fork, which is what keeps the models loaded."""

    #: Seconds between tries to reach a Redis that is down. RQ's own back-off grows to a minute.
    max_connection_wait_time = 2.0

    def set_shutdown_requested_date(self) -> None:
        """Nothing: this runs in a signal handler, where an error from Redis would surface inside the job."""


class SideBySideJob(Job):
    """An LMS job mostly waits, so it gets a thread and the worker takes the next. Its task's row tells how it ends."""

    def perform(self) -> None:
        if self.origin != LMS:
            super().perform()
            return
        _free_threads.acquire()
        threading.Thread(target=self._perform_aside).start()

    def _perform_aside(self) -> None:
        try:
            super().perform()
        except Exception as error:
            log_unexpected(error)
        finally:
            _free_threads.release()


def main(names: list[str]) -> None:
    tool = shared.tool()
    configure_logging(tool.settings)
    if MODELS in names:
        shared.engine()
        # Grouping takes every cycle it is given. Students handing in on the same machine come first,
        # but at a lower priority than this a busy machine would all but stop it.
        os.nice(10)
        names = [*names, CHUNKS]
    housekeeping.start(tool, names)
    redis = Redis.from_url(tool.settings.queue_url)
    queues = [tasks.queue(name, redis) for name in names]
    worker = Worker(queues, connection=redis, serializer="json", worker_ttl=WORKER_TTL, job_class=SideBySideJob)
    worker.work(logging_level="WARNING", dequeue_strategy=DequeueStrategy.ROUND_ROBIN)
    # Jobs in hand may finish, for as long as the supervisor lets them.
    for _ in range(LMS_THREADS):
        _free_threads.acquire()


if __name__ == "__main__":
    main(sys.argv[1:])
