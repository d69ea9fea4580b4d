"""Time the grading page in Chromium against a real `groupgrade serve`: python -m benchmarks.page [SIZE]..."""

import os
import tempfile
from collections.abc import Callable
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
from tests.support.servers import wait_for
from tests.support.world import Campus

ROUNDS = 9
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


def measure(page: Page, url: str) -> dict[str, float]:
    def opening() -> float:
        page.goto(url)
        return float(page.evaluate(_OPENED))

    def pressing(key: str) -> list[float]:
        page.evaluate(_WATCH)
        page.keyboard.press(key)
        timings = list(page.evaluate("timings"))
        page.locator("main:not([aria-busy])").wait_for()
        return timings

    def rounds(step: Callable[[int], list[float]]) -> list[float]:
        return [median(column) for column in zip(*map(step, range(ROUNDS)), strict=True)]

    (opens,) = rounds(lambda _: [opening()])
    shows, saved = rounds(lambda n: pressing("12"[n % 2]))
    _, undone = rounds(lambda _: pressing("u"))
    _, next_group = rounds(lambda n: pressing(("ArrowRight", "ArrowLeft")[n % 2]))
    page.goto(f"{url}?mode=guided")
    _, guided = rounds(lambda n: pressing("12"[n % 2]))
    return {
        "Page opens": opens,
        "Mark shows": shows,
        "Largest group's mark is saved": saved,
        "Undo": undone,
        "Next group": next_group,
        "Guided: next wording": guided,
    }


@click.command()
@click.argument("sizes", type=int, nargs=-1)
def main(sizes: tuple[int, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder, Running("serve", Path(folder) / "data") as served:
        campus, tool = Campus("moodle", served.url), Tool(Settings(data_dir=served.data_dir))
        served.register(campus.lms)

        def analysed() -> bool:
            with tool.session() as db:
                return not any(task.busy for task in db.scalars(select(Task)))

        with chromium(Path(folder) / "profile") as browser:
            for size in sizes or (700, 10_000):
                _, teacher = campus.activity([demo_question("en", 0)[0]])
                fill(SimpleNamespace(tool=tool), texts := answers(size))
                wait_for(analysed, 3600)
                browser.add_cookies([{"name": "groupgrade", "value": teacher.token, "url": served.url}])
                figures = measure(browser.new_page(), teacher.question())
                print(f"{size} answers, {len(set(texts))} texts, load {os.getloadavg()[0]:.1f}. Medians of {ROUNDS}:")
                for name, milliseconds in figures.items():
                    print(f"  {name}: {milliseconds:.0f} ms ({milliseconds / figures['Page opens']:.2f} of opening)")
        campus.close()


if __name__ == "__main__":
    main()
