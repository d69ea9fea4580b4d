"""Time the grading page in Chromium against a real `groupgrade serve`: python -m benchmarks.page"""

import os
import re
import tempfile
import tomllib
from collections.abc import Callable
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from types import SimpleNamespace

import click
from playwright.sync_api import Page
from sqlalchemy import select

from lti_tool.db.tasks import Task
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from tests.support.chromium import chromium
from tests.support.desk import demo_question, fill
from tests.support.process import Running
from tests.support.seasons import save_rubric
from tests.support.servers import wait_for
from tests.support.visitor import Visitor
from tests.support.world import Campus

ROUNDS = 9
_EXAM = tomllib.loads(files("lti_tool.sandbox").joinpath("courses/en-exam.toml").read_text("utf-8"))["questions"][0]
_OPENINGS = ["", "I think ", "Mostly ", "It is ", "Probably ", "My answer: ", "I would say ", "Mainly ", "Maybe "]
_ENDINGS = ["", " I guess", " mostly", " over time", " as it grows", " I believe", " for the most part", " in the end"]

# Milliseconds from the next key press to the frame after its mark is on the page, and to that after the reply is.
_WATCH = """() => {
  const painted = (done) => requestAnimationFrame(() => setTimeout(done));
  const after = (test) => new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const observer = new MutationObserver(() => {
      if (!test()) return;
      observer.disconnect();
      painted(() => resolve(performance.now() - timeStamp));
    });
    observer.observe(document.body, { attributes: true, childList: true, subtree: true });
  }, { once: true, capture: true }));
  const board = document.getElementById("board");
  const replied = () => !board.isConnected;
  window.timings = Promise.all([after(() => replied() || document.querySelector(".pencilled")), after(replied)]);
}"""
_WATCH_A_TICK = """() => {
  window.timing = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
  }, { once: true, capture: true }));
}"""
_OPENED = """async () => {
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const painted = performance.getEntriesByName("first-contentful-paint")[0]?.startTime ?? performance.now();
  return Math.max(painted, performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd);
}"""


def answers(size: int) -> list[str]:
    """The demo's answers, half of them reworded, so that a larger class also has more wordings."""
    chance, texts = Random(size), demo_question("en", 0)[1]
    return [
        chance.choice(_OPENINGS) + text + chance.choice(_ENDINGS) if chance.random() < 0.5 else text
        for text in chance.choices(texts, k=size)
    ]


def paragraphs(size: int) -> list[str]:
    """Each is a few sentences of the demo's exam answers."""
    chance = Random(size)
    sentences = [sentence for text in _EXAM["answers"] for sentence in re.split(r"(?<=\.) ", text) if sentence]
    return [" ".join(chance.sample(sentences, chance.randint(3, 6))) for _ in range(size)]


class Timer:
    """Each figure is the median of `ROUNDS`, in milliseconds."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def opening(self, url: str) -> float:
        def once() -> float:
            self._page.goto(url)
            return float(self._page.evaluate(_OPENED))

        return median(once() for _ in range(ROUNDS))

    def pressing(self, *keys: str) -> list[float]:
        """Until the key's effect shows, and until the server's reply does. The keys take turns."""
        timings = []
        for key in islice(cycle(keys), ROUNDS):
            self._page.evaluate(_WATCH)
            self._page.keyboard.press(key)
            timings.append(self._page.evaluate("timings"))
            self._page.locator("main:not([aria-busy])").wait_for()
        return [median(column) for column in zip(*timings, strict=True)]

    def ticking(self) -> float:
        """A digit on an answer's sheet, which asks nothing of the server."""
        timings = []
        for _ in range(ROUNDS):
            self._page.evaluate(_WATCH_A_TICK)
            self._page.keyboard.press("1")
            timings.append(self._page.evaluate("timing"))
        return median(timings)


def short_answers(page: Page, url: str) -> dict[str, float]:
    timer = Timer(page)
    opens = timer.opening(url)
    shows, saved = timer.pressing("1", "2")
    _, undone = timer.pressing("u")
    _, next_group = timer.pressing("ArrowRight", "ArrowLeft")
    page.goto(f"{url}?skip=groups")
    _, led = timer.pressing("1", "2")
    return {
        "Page opens": opens,
        "Mark shows": shows,
        "Largest group's mark is saved": saved,
        "Undo": undone,
        "Next group": next_group,
        "Next doubt": led,
    }


def by_a_rubric(page: Page, url: str) -> dict[str, float]:
    timer = Timer(page)
    opens = timer.opening(f"{url}?mode=items")
    shows, saved = timer.pressing("1", "0")
    _, next_item = timer.pressing("ArrowRight", "ArrowLeft")
    sheet_opens = timer.opening(f"{url}?mode=answers")
    ticked = timer.ticking()
    _, next_answer = timer.pressing("Enter")
    page.goto(url)
    while page.locator("#board.sheet").count():
        page.keyboard.press("Enter")
        page.locator("main:not([aria-busy])").wait_for()
    _, next_doubt = timer.pressing("Enter")
    return {
        "Page opens": opens,
        "By item: tick shows": shows,
        "By item: tick is saved": saved,
        "By item: next item": next_item,
        "By answer: page opens": sheet_opens,
        "By answer: tick shows": ticked,
        "By answer: next answer": next_answer,
        "Next doubt": next_doubt,
    }


@click.command()
@click.option("--short", type=int, multiple=True, help="The size of a class of short answers.")
@click.option("--rubric", type=int, multiple=True, help="The size of a class of paragraphs, with five items.")
def main(short: tuple[int, ...], rubric: tuple[int, ...]) -> None:
    if not (short or rubric):
        short = (700, 10_000)
        rubric = (150, 2000)
    with tempfile.TemporaryDirectory() as folder, Running("serve", Path(folder) / "data") as served:
        campus = Campus("moodle", served.url)
        tool = Tool(Settings(data_dir=served.data_dir))
        served.register(campus.lms)

        def analysed() -> bool:
            with tool.session() as db:
                return not any(task.busy for task in db.scalars(select(Task)))

        def report(teacher: Visitor, texts: list[str], measure: Callable[[Page, str], dict[str, float]]) -> None:
            fill(SimpleNamespace(tool=tool), texts)
            wait_for(analysed, 3600)
            browser.add_cookies([{"name": "groupgrade", "value": teacher.token, "url": served.url}])
            figures = measure(browser.new_page(), teacher.question())
            print(f"{len(texts)} answers, {len(set(texts))} texts, load {os.getloadavg()[0]:.1f}. Medians of {ROUNDS}:")
            for name, milliseconds in figures.items():
                print(f"  {name}: {milliseconds:.0f} ms ({milliseconds / figures['Page opens']:.2f} of opening)")

        with chromium(Path(folder) / "profile") as browser:
            for size in short:
                _, teacher = campus.activity([demo_question("en", 0)[0]])
                report(teacher, answers(size), short_answers)
            for size in rubric:
                _, teacher = campus.activity([(_EXAM["prompt"], "", str(_EXAM["points"]))])
                items = (f"{item['statement']} [{item['points']}]" for item in _EXAM["rubric"])
                save_rubric(teacher, pasted="\n".join(items))
                report(teacher, paragraphs(size), by_a_rubric)
        campus.close()


if __name__ == "__main__":
    main()
