"""A teacher at the grading page in Chromium, and a class for her to grade."""

import threading
import tomllib
from contextlib import contextmanager
from importlib.resources import files

from playwright.sync_api import expect
from sqlalchemy import select

from lti_tool.db.activities import Activity
from lti_tool.db.answers import HandIn
from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.db.database import insert_new
from lti_tool.grading.intake import answers
from tests.support.axe import violations
from tests.support.chromium import snap


def demo_question(language, activity, question=0):
    """One of the demo's model-written questions: (prompt, key, points), and its answers."""
    course = tomllib.loads(files("lti_tool.sandbox").joinpath("courses", f"{language}.toml").read_text("utf-8"))
    given = course["activities"][activity]["questions"][question]
    return (given["prompt"], "\n".join(given["key"]), str(given["points"])), [text.strip() for text in given["answers"]]


def fill(world, texts, first=1):
    """Hand in answers to the newest activity's first question, from student `first` on, with no launches."""
    with world.tool.session.begin() as db:
        activity = db.scalars(select(Activity).order_by(Activity.id.desc())).first()
        by_student = {f"s{number}": text for number, text in enumerate(texts, first)}
        shared = {"course_id": activity.course_id, "enrolled": True}
        insert_new(db, Person, [shared | {"lms_id": name, "name": f"Student {name[1:]}"} for name in by_student])
        ids = dict(db.execute(select(Person.lms_id, Person.id).filter_by(course_id=activity.course_id)).all())
        handed_in = {"activity_id": activity.id, "saved_at": now(), "reported": True}
        insert_new(db, HandIn, [handed_in | {"person_id": ids[name]} for name in by_student])
        answers.store(db, activity.questions[0], {ids[name]: text for name, text in by_student.items()})


@contextmanager
def stalled(world):
    """The tool takes requests, but answers none until the block ends."""
    gate = threading.Event()
    world.tool_server.app = lambda *call: gate.wait() and world.app(*call)
    try:
        yield
    finally:
        world.tool_server.app = world.app
        gate.set()


@contextmanager
def offline(desk):
    desk.page.context.set_offline(True)
    try:
        yield
    finally:
        desk.page.context.set_offline(False)


def read_the_groups(tool):
    """Wait for the first groups, and look at them: a mark in the instant after they appear is held."""
    tool.locator("#mode-groups").click()
    first = tool.locator("#open-c1")
    expect(first).to_be_visible()
    first.page.wait_for_timeout(800)


class Desk:
    """The first question's page, in an LMS frame of about 800 by 600 pixels. Only the keyboard is used."""

    def __init__(self, browser, world, link, user="t1", course=None):
        self.page = browser.new_page()
        self.page.set_viewport_size({"width": 800, "height": 680})
        self.page.goto(f"{world.server.url}/courses/{(course or world.course).id}/links/{link.id}?as={user}")
        self.page.frame_locator("#tool").locator(".tabs a[href*='/questions/']").first.press("Enter")
        self.page.frame_locator("#tool").locator("#heading").wait_for()
        self.frame = self.page.locator("#tool").element_handle().content_frame()
        self.frame.wait_for_load_state()

    def __call__(self, selector):
        return self.frame.locator(selector)

    def press(self, *keys):
        """One key after another, each once the page has caught up."""
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def settle(self):
        expect(self("main[aria-busy]")).to_have_count(0)

    def type(self, text):
        for number, field in enumerate(text.split("\t")):
            if number:
                self.page.keyboard.press("Tab")
            self.page.keyboard.type(field)
        self.settle()

    def reach(self, selector):
        """Tab until the focus is there."""
        for _ in range(200):
            if self.frame.evaluate("s => document.hasFocus() && document.activeElement.matches(s)", selector):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {selector}")

    def use(self, selector):
        self.reach(selector)
        self.press("Enter")

    def choose(self, text):
        """Arrow down to a wording of the open group."""
        self.press("Home")
        for _ in range(self("[type=radio]").count()):
            if self(".wording:has(:checked) .text").all_text_contents() == [text]:
                return
            self.page.keyboard.press("ArrowDown")
        raise AssertionError(f"no row {text!r}")

    def open_group_of(self, text):
        for key in ("ArrowRight", "ArrowLeft"):
            for _ in range(self("#groups a").count()):
                if text in self(".wording .text").all_text_contents():
                    return self.choose(text)
                self.press(key)
        raise AssertionError(f"no group has {text!r}")

    @property
    def graded(self):
        return int(self("#graded").get_attribute("value"))

    @property
    def chosen_count(self):
        return int(self(".line:has(:checked) .count").inner_text())

    def look(self, name):
        """Hold the page as it stands to WCAG 2.1 AA and to the frame's width."""
        snap(self.page, name)
        assert violations(self.frame) == []
        assert self.frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
