"""Seconds that each feature takes through the pages, the command line and the library, start-up included.

python -m benchmarks.interfaces [--sizes 30 700 7000]

One question with a key, and made-up answers of which 40% are distinct.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from tests.support.classes import KEY, PROMPT, made_up_answers, upload_class
from tests.support.process import GROUPGRADE, Running
from tests.support.servers import wait_for
from tests.support.world import Campus

LIBRARY = f"""
import csv, sys
from nlp import Answer
from nlp import Engine
from nlp import Question
rows = csv.DictReader(open(sys.argv[1]))
Engine().analyse(Question({PROMPT!r}, ({KEY!r},)), [Answer(row["answer"]) for row in rows])
"""
times = defaultdict(list)


@contextmanager
def timed(feature):
    started = time.perf_counter()
    yield
    times[feature].append(time.perf_counter() - started)


def without_a_server(folder, texts):
    table = folder / f"{len(texts)}.csv"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("question", "key", "answer"), *((PROMPT, KEY, text) for text in texts)])
    environment = os.environ | {"GROUPGRADE_CACHE_DIR": str(folder / f"cache-{len(texts)}")}
    commands = {
        "library: analyse": [sys.executable, "-c", LIBRARY, table],
        "command: grade": [GROUPGRADE, "grade", table],
        "command: grade again": [GROUPGRADE, "grade", table],
    }
    for feature, command in commands.items():
        with timed(feature):
            subprocess.run(command, env=environment, check=True, capture_output=True)


def through_the_pages(tool, campus, texts, number):
    course = campus.add_course(f"c{len(texts)}", students=len(texts))
    _, teacher = campus.activity([(PROMPT, KEY, "1")], course)
    url = teacher.question()
    with timed("page: upload, match and take"):
        upload_class(teacher, texts)
    with timed("page: wait for the groups"):
        wait_for(lambda: time.sleep(0.4) or not teacher.get(url).all("[data-busy]"), 3600)
    for link in teacher.get(url, mode="groups").all("#groups a[id^=open-]"):
        page = teacher.get(link["href"])
        marked = teacher.give("Correct", page, page.one(".cluster"))
    times["page: give a mark"].append(sum(r.elapsed.total_seconds() for r in [*marked.reply.history, marked.reply]))
    pages = {
        "overview": "",
        "grading": url,
        "insights": url.replace("/questions/", "/insights/"),
        "release preview": "release",
    }
    for name, path in pages.items():
        page = teacher.get(path)
        assert page.status == 200, name
        times[f"page: {name}"].append(page.reply.elapsed.total_seconds())
    for name, line in {"export a course": "privacy export", "the log": "privacy log"}.items():
        with timed(f"command: {name}"):
            tool.run(*line.split(), "--course", str(number)).check_returncode()
    with timed("command: backup"):
        tool.run("backup", tool.data_dir / f"{number}.gz").check_returncode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 700, 7000])
    sizes = parser.parse_args().sizes
    classes = [made_up_answers(size, seed=size) for size in sizes]
    with tempfile.TemporaryDirectory() as name:
        for texts in classes:
            without_a_server(Path(name), texts)
        started = time.perf_counter()
        with Running("serve", Path(name) / "data") as tool:
            print(f"serve was healthy after {time.perf_counter() - started:.1f} s")
            campus = Campus("moodle", tool.url)
            tool.register(campus.lms)
            for number, texts in enumerate(classes, 1):
                through_the_pages(tool, campus, texts, number)
    print(f"{'answers':30}" + "".join(f"{size:>8}" for size in sizes))
    for feature, seconds in times.items():
        print(f"{feature:30}" + "".join(f"{each:8.2f}" for each in seconds))


if __name__ == "__main__":
    main()
