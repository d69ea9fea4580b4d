"""An exam's opening minute: students launch and hand in while a large class is being grouped.

python -m benchmarks.load [--students 2000] [--seconds 60] [--database postgresql]

Everything runs on this machine, on loopback: the tool, the LMS's signing, and the students.
"""

import argparse
import html
import re
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from sqlalchemy import text

from lti_tool.db.database import connect
from lti_tool.settings import Settings
from tests.support.classes import KEY, PROMPT, made_up_answers, upload_class
from tests.support.process import Running
from tests.support.servers import Databases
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Databases(options.database) as databases:
        url = databases.new()
        with Running("serve", Path(folder) / "data", database_url=url) as tool:
            campus = Campus("moodle", tool.url)
            tool.register(campus.lms)
            exam = campus.add_course("exam", students=options.students)
            link, _ = campus.activity([(PROMPT, KEY, "1")], exam)
            _, teacher = campus.activity([(PROMPT, KEY, "1")], campus.add_course("large", students=10_000))
            upload_class(teacher, made_up_answers(10_000, seed=1))

            texts, times, started = made_up_answers(options.students), defaultdict(list), time.perf_counter()
            with ThreadPoolExecutor(200) as students:
                sittings = []
                for number, answer in enumerate(texts):
                    time.sleep(max(0, started + number * options.seconds / len(texts) - time.perf_counter()))
                    sittings.append(students.submit(sit_exam, campus, exam, link, f"s{number + 1}", answer, times))
            elapsed = time.perf_counter() - started
            with connect(Settings(data_dir=tool.data_dir, database_url=url).store_url).connect() as db:
                kept = db.scalars(text("SELECT text FROM answer WHERE question_id = 1")).all()
                grouping = db.scalar(text("SELECT state FROM task WHERE kind = 'analyse' AND subject_id = 2"))

    errors = [error for sitting in sittings if (error := sitting.exception())]
    print(f"{len(texts)} students in {elapsed:.0f} s; {len(errors)} errors {errors[:3] or ''}")
    print(f"Every answer stored: {sorted(kept) == sorted(text.strip() for text in texts)}")
    print(f"The large class was still being grouped at the end: {grouping != 'done'}")
    for step, seconds in {**times, "all": [each for some in times.values() for each in some]}.items():
        cuts = statistics.quantiles(seconds, n=100)
        print(
            f"{step:10} median {cuts[49] * 1000:5.0f} ms  95% {cuts[94] * 1000:5.0f} ms  99% {cuts[98] * 1000:5.0f} ms"
        )


if __name__ == "__main__":
    main()
