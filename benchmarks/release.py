"""How much faster a release is in lots and lanes than one student and one request at a time.

python -m benchmarks.release [--students 600] [--only canvas]

The tool and the practice LMS share one process, and so one core. Opening the gradebook is part of each time.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import func, select

from lti_tool.db.releases import Delivery, DeliveryState
from lti_tool.grading.delivery import deliveries, lanes, lots
from lti_tool.lms.moodle.bundles import BUNDLE
from lti_tool.sandbox.coursework import Question
from tests.support.servers import redis_server
from tests.support.term import give
from tests.support.world import World

#: Seconds that the stand-in takes over a request, whatever is in it.
LMS_TIME = 0.025
#: Students in a release of one at a time, whose pace does not depend on their number.
FEW = 120
#: By name: the LMS, the kind of work, and the Moodle site's set-up.
CASES = {
    "Moodle assignment, with the plugin": ("moodle", "assignment", {"plugin": True}),
    "Moodle assignment, without bundles": ("moodle", "assignment", {"withheld": {BUNDLE}}),
    "Moodle quiz, with the plugin": ("moodle", "quiz", {"plugin": True}),
    "Moodle quiz, to a column": ("moodle", "quiz", {}),
    "Canvas assignment": ("canvas", "assignment", {}),
    "Canvas Classic Quiz": ("canvas", "quiz", {}),
}


@contextmanager
def released_class(redis_url, flavour, kind, site, students):
    """A class whose grades are frozen, and wait for a worker."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        world = World(flavour, data_dir=Path(folder), redis_url=redis_url).allow_pulls()
        stack.callback(world.close)
        stack.enter_context(patch("workers.shared.tool", lambda: world.tool))
        vars(world.lms).update(site)
        course = world.add_course("large", students=students)
        work = course.add_coursework(kind, "Capitals", [Question(1, "Capital of Australia?", 2)], 2)
        for student in course.students:
            course.hand_in(work, student.id, {1: "<p>Sydney</p>"})
        teacher = world.pull(work, course=course)
        give(world, "Sydney", "City", points="0.5", feedback="Only the largest city.")
        teacher.release()
        yield world


def pace(redis_url, case, students):
    """For each student: milliseconds, requests, and the processor's milliseconds for the tool and the stand-in."""
    with released_class(redis_url, *case, students) as world:
        requests = []

        def slow_lms(environ, start_response):
            requests.append(environ["PATH_INFO"])
            time.sleep(LMS_TIME)
            return world.lms.app(environ, start_response)

        world.server.app = slow_lms
        started = time.perf_counter()
        busy_before = time.process_time()
        world.work()
        seconds = time.perf_counter() - started
        busy = time.process_time() - busy_before
        with world.tool.session() as db:
            sent = db.scalar(select(func.count()).where(Delivery.state == DeliveryState.SENT))
        if sent != students:
            raise SystemExit(f"Only {sent} of {students} grades arrived.")
        return 1000 * seconds / students, len(requests) / students, 1000 * busy / students


def lots_of_one(gradebook, handovers, alone):
    return lots.lots_of(gradebook, handovers, alone=handovers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=600)
    parser.add_argument("--only", default="", help="Part of a case's name.")
    options = parser.parse_args()
    print("| Release | One at a time: ms, requests, CPU ms | In lots and lanes | Faster |\n|---|---|---|---|")
    with redis_server() as redis_url:
        for name, case in CASES.items():
            if options.only.lower() not in name.lower():
                continue
            with patch.object(lanes, "MOST", 1), patch.object(deliveries, "lots_of", lots_of_one):
                slow = pace(redis_url, case, FEW)
            fast = pace(redis_url, case, options.students)
            figures = " | ".join(", ".join(f"{figure:.2f}" for figure in run) for run in (slow, fast))
            print(f"| {name} | {figures} | {slow[0] / fast[0]:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
