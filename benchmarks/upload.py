"""How long taking a large file keeps another writer waiting: `python -m benchmarks.upload`."""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from sqlalchemy import select

from lti_tool.db.courses import Course
from lti_tool.db.locks import lock
from tests.support.classes import made_up_answers
from tests.support.servers import redis_server
from tests.support.uploading import fields, preview, undo_page
from tests.support.world import World

#: Seconds between the other writer's transactions.
PAUSE = 0.05


def table_of(questions: int, students: int) -> str:
    texts = made_up_answers(students)
    rows = (f'Why {q}?,s{n},"{text}"' for q in range(questions) for n, text in enumerate(texts, 1))
    return "\n".join(["question,student,answer", *rows])


def beside_a_writer(name: str, world: World, teacher: Any, page: Any) -> None:
    """Post the page's form, while another course writes again and again."""
    form = page.one("main form:has(button.primary)")
    sent = fields(form)
    if "question" in sent:
        sent["question"] = [chosen or "new" for chosen in sent["question"]]
    waits = []
    started = time.perf_counter()
    with ThreadPoolExecutor(1) as pool, world.tool.session() as db:
        other = db.scalars(select(Course).filter_by(lms_id="other")).one()
        posted = pool.submit(partial(teacher.post, form["action"], **sent))
        while not posted.done():
            asked = time.perf_counter()
            lock(db, other)
            db.commit()
            waits.append(time.perf_counter() - asked)
            time.sleep(PAUSE)
    whole = time.perf_counter() - started
    if posted.result().status != 200:
        raise SystemExit(posted.result().text[:500])
    print(f"{name}: {whole:.1f} s. Waits: median {median(waits):.2f} s, longest {max(waits):.2f} s", end="")
    print(f", which is {max(waits) / whole:.1%} of the whole.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=50)
    parser.add_argument("--students", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, redis_server() as redis_url:
        world = World("moodle", data_dir=Path(folder), redis_url=redis_url)
        world.activity(course=world.add_course("other"))
        _, teacher = world.activity([("Why 0?", "", "1")], world.add_course("large", students=options.students))
        with patch("workers.shared.tool", lambda: world.tool):
            page = preview(world, teacher, table_of(options.questions, options.students))
        beside_a_writer("Taking", world, teacher, page)
        beside_a_writer("Undoing", world, teacher, undo_page(teacher))
        world.close()


if __name__ == "__main__":
    main()
