"""An exam's opening minute and a release, while a large class is being grouped: undisturbed, then with bad neighbours.

python -m benchmarks.load [--students 2000] [--seconds 60] [--released 200] [--large 10000] [--database postgresql]

Everything runs on this machine, on loopback: the tool, the LMSs, and the students.
"""

import argparse
import html
import re
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from sqlalchemy import text

from benchmarks.disturbance import disturbed
from lti_tool.db.database import connect
from lti_tool.settings import Settings
from tests.support.classes import KEY, PROMPT, made_up_answers, upload_class
from tests.support.neighbours import prepare_releases
from tests.support.process import Running
from tests.support.servers import Databases, wait_for
from tests.support.world import Campus


def sit_exam(campus, course, link, user, answer, times):
    """One student's five requests, on one connection, as a browser makes them."""
    connection = HTTPConnection("127.0.0.1", urlsplit(campus.tool_url).port, timeout=60)
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    def ask(step, path, form=None, status=200):
        started = time.perf_counter()
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        reply = connection.getresponse()
        body = reply.read().decode()
        times[step].append(time.perf_counter() - started)
        if reply.status != status:
            raise RuntimeError(f"{step}: HTTP {reply.status}")
        return reply.getheader("Location") or body

    given = campus.lms.registration
    login = ask("login", "/lti/login", {"iss": given.issuer, "client_id": given.client_id, "login_hint": user})
    token = re.search(r'data-token="(\w+)"', login)[1]
    query = dict(parse_qsl(urlsplit(html.unescape(re.search(r'data-next="(.*?)"', login)[1])).query))
    id_token = campus.lms.sign(campus.claims(query["nonce"], user, link, course))
    home = ask("launch", "/lti/launch", {"state": query["state"], "id_token": id_token}, 303)
    headers["Cookie"] = f"groupgrade={token}"
    field = re.search(r'name="(answer-\d+)"', ask("questions", home))[1]
    ask("receipt", ask("hand in", f"{home}answers", {"token": token, field: answer}, 303))
    connection.close()


def hold_exam(campus, course, link, texts, seconds):
    """Returns each step's times, and the errors."""
    times = defaultdict(list)
    sittings = []
    started = time.perf_counter()
    with ThreadPoolExecutor(200) as students:
        for number, answer in enumerate(texts):
            time.sleep(max(0, started + number * seconds / len(texts) - time.perf_counter()))
            sittings.append(students.submit(sit_exam, campus, course, link, f"s{number + 1}", answer, times))
    return times, [error for sitting in sittings if (error := sitting.exception())]


def class_with_answers(campus, name, students, scores=None):
    _, teacher = campus.activity([(PROMPT, KEY, "1")], campus.add_course(name, students=students))
    upload_class(teacher, made_up_answers(students, seed=1), scores)
    return teacher


def time_release(teacher, students, column):
    started = time.perf_counter()
    teacher.release()
    wait_for(lambda: len(column("SELECT id FROM delivery WHERE state = 'sent'")) == students, 600)
    return time.perf_counter() - started


def measure(options, *, disturb):
    """One run on a tool of its own. Returns the figures by name, in seconds."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = stack.enter_context(Databases(options.database)).new()
        tool = stack.enter_context(Running("serve", folder / "data", database_url=url))
        db = stack.enter_context(connect(Settings(data_dir=tool.data_dir, database_url=url).store_url).connect())
        campus = stack.enter_context(closing(Campus("moodle", tool.url)))
        neighbour = stack.enter_context(closing(Campus("moodle", tool.url)))
        tool.register(campus.lms)
        tool.register(neighbour.lms)

        def column(sql):
            return db.scalars(text(sql)).all()

        exam = campus.add_course("exam", students=options.students)
        link, _ = campus.activity([(PROMPT, KEY, "1")], exam)
        releaser = class_with_answers(campus, "graded", options.released, [1] * options.released)
        neighbours_teachers = prepare_releases(neighbour, courses=4)
        class_with_answers(campus, "large", options.large)
        if disturb:
            stack.enter_context(disturbed(tool, neighbour, neighbours_teachers))

        texts = made_up_answers(options.students)
        times, errors = hold_exam(campus, exam, link, texts, options.seconds)
        release = time_release(releaser, options.released, column)
        kept = column("SELECT text FROM answer WHERE question_id = 1")
        print(f"{'Disturbed' if disturb else 'Undisturbed'}: {len(errors)} errors {errors[:3] or ''}")
        print(f"  Every answer stored: {sorted(kept) == sorted(answer.strip() for answer in texts)}")
        grouping = column("SELECT state FROM task WHERE kind = 'analyse' ORDER BY subject_id")[-1]
        print(f"  The large class was still being grouped at the end: {grouping != 'done'}")
    return percentiles(times) | {f"release to {options.released}": release}


def percentiles(times):
    every_request = [seconds for of_step in times.values() for seconds in of_step]
    figures = {}
    for step, seconds in {**times, "all": every_request}.items():
        cuts = statistics.quantiles(seconds, n=100, method="inclusive")
        figures |= {f"{step}, {share}%": cuts[share - 1] for share in (50, 95, 99)}
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--released", type=int, default=200, help="Students whose grades are released.")
    parser.add_argument("--large", type=int, default=10_000, help="Students of the class that is being grouped.")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    options = parser.parse_args()
    calm = measure(options, disturb=False)
    rough = measure(options, disturb=True)
    print(f"{'':18}{'undisturbed':>13}{'disturbed':>13}{'ratio':>8}")
    for name in calm:
        print(f"{name:18}{calm[name] * 1000:10.0f} ms{rough[name] * 1000:10.0f} ms{rough[name] / calm[name]:7.2f}x")


if __name__ == "__main__":
    main()
