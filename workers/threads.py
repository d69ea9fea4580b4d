"""RQ's workers and jobs, adapted so that one process can do several things at once."""

import os
import signal
import threading
from typing import Any

from rq import SimpleWorker
from rq.job import Job
from rq.timeouts import TimerDeathPenalty

from lti_tool.jobs.kinds import LMS
from lti_tool.logs import log_unexpected

#: LMS jobs at once, each with a database connection. `jobs.turns` gives one LMS at most a sixth of them.
LMS_THREADS = 48

_free_threads = threading.Semaphore(LMS_THREADS)


class Worker(SimpleWorker):
    """Does not fork, which is what keeps the models loaded."""

    #: Seconds between tries to reach a Redis that is down. RQ's own back-off grows to a minute.
    max_connection_wait_time = 2.0

    def set_shutdown_requested_date(self) -> None:
        """Nothing: this runs in a signal handler, where an error from Redis would surface inside the job."""


class SecondWorker(Worker):
    """Works on a thread beside the process's main worker, and so without signals."""

    death_penalty_class = TimerDeathPenalty

    def start(self) -> None:
        self._in_a_job = threading.Lock()
        threading.Thread(target=self._work_or_end_process, daemon=True).start()

    def finish(self) -> None:
        """Wait for the job in hand, and start no other."""
        self._stop_requested = True
        self._in_a_job.acquire()

    def execute_job(self, *arguments: Any) -> None:
        with self._in_a_job:
            super().execute_job(*arguments)

    def _work_or_end_process(self) -> None:
        try:
            self.work(logging_level="WARNING")
        finally:
            # RQ gives up after some errors. The supervisor then starts the whole process afresh.
            if not self._stop_requested:
                os.kill(os.getpid(), signal.SIGTERM)

    def _install_signal_handlers(self) -> None:
        pass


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


def finish_lms_jobs() -> None:
    for _ in range(LMS_THREADS):
        _free_threads.acquire()
