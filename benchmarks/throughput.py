"""How grouping grows from one worker to two, and how long a large class's release takes.

python -m benchmarks.throughput [--students 10000]
"""

import argparse
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import text

from lti_tool.db.database import connect
from lti_tool.settings import Settings
from tests.support.classes import PROMPT, made_up_answers, upload_class
from tests.support.process import Running
from tests.support.servers import wait_for
from tests.support.world import Campus

#: Seconds that the stand-in takes over a request. A Moodle on the same machine took 0.025 over a score.
LMS_TIME = 0.025


@contextmanager
def large_class(students, workers, scores=None):
    """A running tool that has just taken the class's answers, and a way to wait for its work."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Running("serve", Path(folder) / "data", workers=workers, model_threads=1) as tool,
    ):
        campus, database = Campus("moodle", tool.url), connect(Settings(data_dir=tool.data_dir).store_url)
        tool.register(campus.lms)
        _, teacher = campus.activity([(PROMPT, "", "1")], campus.add_course("large", students=students))
        upload_class(teacher, made_up_answers(students), scores)

        def seconds_until(sql):
            started = time.perf_counter()
            with database.connect() as db:
                wait_for(lambda: time.sleep(0.2) or db.scalar(text(sql)), 3600)
            return time.perf_counter() - started

        yield campus, teacher, seconds_until


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=1000, help="Deliveries to time.")
    options = parser.parse_args()
    grouped = "SELECT state = 'done' FROM task WHERE kind = 'analyse'"
    with large_class(options.students, workers=1) as (_, _, seconds_until):
        one = seconds_until(grouped)
    with large_class(options.students, workers=2, scores=[1] * options.students) as (campus, teacher, seconds_until):
        two = seconds_until(grouped)
        print(f"Grouping {options.students}: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x")

        spans = []

        def slow_lms(environ, start_response):
            started = time.perf_counter()
            time.sleep(LMS_TIME)
            reply = campus.lms.app(environ, start_response)
            spans.append(time.perf_counter() - started)
            return reply

        campus.server.app = slow_lms
        started = time.perf_counter()
        teacher.release()
        print(f"Previewing and releasing: {time.perf_counter() - started:.1f} s")
        spans.clear()
        seconds = seconds_until(f"SELECT count(*) >= {options.sample} FROM delivery WHERE state = 'sent'")
        print(f"The first {options.sample} deliveries: {seconds:.1f} s, with {len(spans)} requests")
        print(f"Requests inside the LMS at once, on average: {sum(spans) / seconds:.1f}")


if __name__ == "__main__":
    main()
