"""Grade questions in Chromium from upload to gradebook, following only the page: python -m benchmarks.walk DATA"""

import csv
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
from playwright.sync_api import BrowserContext, Frame, Page
from sqlalchemy import select

from benchmarks.ticked import Ticked, rubrics
from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.grading.marking import grades
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from tests.support.chromium import chromium, snap
from tests.support.process import Running
from tests.support.servers import wait_for
from tests.support.walker import Walker, plain
from tests.support.world import Campus

#: The page in a laptop's LMS frame.
_WINDOW = {"width": 1000, "height": 720}
_PATIENCE = 1_800_000


def _table(source: Ticked) -> bytes:
    text = io.StringIO()
    rows = [(f"s{number}", answer) for number, answer in enumerate(source.texts, 1)]
    csv.writer(text).writerows([("student", "answer"), *rows])
    return text.getvalue().encode()


def _upload(page: Page, frame: Frame, source: Ticked) -> None:
    frame.goto(frame.url + "upload")
    file = {"name": "answers.csv", "mimeType": "text/csv", "buffer": _table(source)}
    frame.locator("[type=file]").first.set_input_files(file)  # type: ignore[arg-type]
    for _ in ("preview", "take"):
        with frame.expect_navigation():
            frame.locator("main button.primary").click()
    frame.locator("#heading").wait_for()


def _write_rubric(page: Page, frame: Frame, source: Ticked) -> None:
    frame.locator("#to-rubric").click()
    frame.locator("#pasted").fill("\n".join(f"{level.statement} [{level.points:.2f}]" for level in _items(source)))
    with frame.expect_navigation():
        frame.locator("#save").click()
    if frame.locator("#scale").count():
        frame.locator("#scale").click()
    frame.locator("#board.sheet").wait_for()
    frame.locator("[data-busy]").wait_for(state="detached")
    page.wait_for_timeout(1000)


def _items(source: Ticked) -> list:
    return [criterion.levels[0] for criterion in source.rubric]


def _ticks_given(tool: Tool) -> list[tuple[str, list[bool]]]:
    """Each answer to the newest question."""
    with tool.session() as db:
        question = db.scalars(select(Question).order_by(Question.id.desc()).limit(1)).one()
        given = grades.mark_ids(db, Answer.question_id == question.id)
        answers = db.execute(select(Answer.id, Answer.text).filter_by(question_id=question.id))
        return [(text, [own.has.id in given[id_] for own in question.criteria]) for id_, text in answers]


def _walk(browser: BrowserContext, campus: Campus, tool: Tool, source: Ticked, name: str) -> Iterator[object]:
    course = campus.add_course(name, source.question.language, len(source.texts))
    weights = [level.points for level in _items(source)]
    points = sum(weight for weight in weights if weight > 0)
    link, _ = campus.activity([(source.question.prompt, "\n".join(source.question.key), f"{points:.2f}")], course)
    page = browser.new_page()
    page.set_default_timeout(_PATIENCE)
    page.set_viewport_size(_WINDOW)  # type: ignore[arg-type]
    page.goto(f"{campus.server.url}/courses/{course.id}/links/{link.id}?as=t1")
    page.frame_locator("#tool").locator(".tabs").first.wait_for()
    frame = page.locator("#tool").element_handle().content_frame()
    _upload(page, frame, source)
    _write_rubric(page, frame, source)

    truth = {text: "".join("ny"[tick] for tick in own) for text, own in zip(source.texts, source.ticks, strict=True)}
    statements = [level.statement for level in _items(source)]
    walker = Walker(page, frame, statements, truth, lambda screen: snap(page, f"{name}-{screen}")).walk()
    snap(page, f"{name}-done")
    with frame.expect_navigation():
        walker.press("n")
    snap(page, f"{name}-release")
    frame.locator("main button.primary").click()
    students = [f"s{number}" for number in range(1, len(source.texts) + 1)]
    wait_for(lambda: all(map(link.grade, students)), 600)
    page.close()

    unseen = wrong = 0
    for text, ticks in _ticks_given(tool):
        for number, tick in enumerate(ticks):
            if (plain(text), number) not in walker.judged:
                unseen += 1
                wrong += tick != (walker.ticks[plain(text) or "(blank)"][number] == "y")
    true_totals = (source.ticks @ weights).clip(0, points)
    differing = sum(abs(link.grade(own).score - total) > 0.02 for own, total in zip(students, true_totals, strict=True))
    words = sum(len(text.split()) for text in source.texts)
    yield from (name, f"{len(students)} × {len(weights)}", dict(walker.screens), walker.keys)
    yield from (f"{walker.words / words:.0%}", f"{(walker.words + walker.words_around_a_no) / words:.0%}")
    yield from (f"{wrong} of {unseen}, {wrong / max(1, unseen):.1%}", differing)


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("names", nargs=-1)
def main(data: Path, names: tuple[str, ...]) -> None:
    """NAMES are a corpus and a question's number in it, such as saf-2."""
    questions = rubrics(data)
    print("| Question | Size | Screens | Keys | Words shown | If each no is opened | Unseen wrong | Totals off |")
    with tempfile.TemporaryDirectory() as folder, Running("serve", Path(folder) / "data") as served:
        campus = Campus("moodle", served.url)
        served.register(campus.lms)
        tool = Tool(Settings(data_dir=served.data_dir))
        with chromium(Path(folder) / "profile") as browser:
            for name in names or ("saf-2", "saf-4", "italian-safety-2"):
                corpus, _, number = name.rpartition("-")
                source = [own for own in questions if own.corpus == corpus][int(number) - 1]
                print("|", " | ".join(map(str, _walk(browser, campus, tool, source, name))), "|", flush=True)
        campus.close()


if __name__ == "__main__":
    main()
