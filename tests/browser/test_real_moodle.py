"""All three routes against a real Moodle, in Chromium. It runs only when `TEST_MOODLE_URL` is set.

docs/moodle.md lists the variables. Use a site made for trials: the test leaves a tool and four activities behind.
"""

import os
import re
import subprocess
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.support.chromium import snap
from tests.support.process import GROUPGRADE, Running
from tests.support.visitor import Visitor

SITE = os.environ.get("TEST_MOODLE_URL", "").rstrip("/")
COURSE = os.environ.get("TEST_MOODLE_COURSE")
FEEDBACK = "p<0.05 & è <b>così</b>\nSecond line"
RIGHT, WRONG = "Canberra", "Sydney, as x<y"

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not SITE, reason="needs a real Moodle: see docs/moodle.md")]


class Moodle:
    def __init__(self, page):
        self.page, self.suffix = page, uuid4().hex[:6]
        self.tool = page.frame_locator("#contentframe")
        page.set_default_timeout(90_000)

    def open(self, path):
        self.page.goto(SITE + path)
        self.settle()

    def settle(self):
        self.page.wait_for_function("window.M?.util?.pending_js?.length === 0")

    def sign_in(self, who):
        user, _, password = os.environ[f"TEST_MOODLE_{who}"].partition(":")
        self.page.context.clear_cookies()
        self.open("/login/index.php")
        self.page.fill("#username", user)
        self.page.fill("#password", password)
        self.page.click("#loginbtn")
        self.page.wait_for_url(lambda url: "/login/" not in url)
        self.open("/user/preferences.php?lang=en")

    def register(self, link):
        """Returns the tool's id in Moodle."""
        page = self.page
        self.open("/mod/lti/toolconfigure.php")
        page.fill("#tool-url", link)
        page.click("#tool-create-button")
        frame = page.frame_locator("#external-registration-template-container iframe")
        anew = frame.locator("button[data-href$='type=0']")
        anew.or_(frame.locator("#finish")).wait_for()
        if anew.count():
            anew.click()
        expect(frame.get_by_text("groupgrade knows")).to_be_visible()
        snap(page, "moodle-registered")
        frame.locator("#finish").click()
        card = page.locator(".tool-card:has(a.activate)", has_text="groupgrade")
        expect(card.first).to_be_visible()
        type_id = max((one.get_attribute("data-type-id") for one in card.all()), key=int)
        with page.expect_response(lambda reply: "mod_lti_update_tool_type" in reply.url):
            page.locator(f"[data-type-id='{type_id}'] a.activate").click()
        return type_id

    def add(self, module, name, fill, query=""):
        """Returns the activity's address within the site."""
        self.open(f"/course/modedit.php?add={module}&course={COURSE}&section=1{query}")
        fill()
        self.page.fill("#id_name", f"{name} {self.suffix}")
        self.page.click("#id_submitbutton")
        self.page.wait_for_url(re.compile(r"/view\.php"))
        return self.page.url.removeprefix(SITE).partition("&")[0]

    def add_link(self, type_id, name, choose):
        def fill():
            self.page.get_by_role("button", name="Select content").click()
            choose(self.page.frame_locator("#contentitem-page-iframe"))
            expect(self.page.locator("#id_name")).not_to_have_value("")
            expect(self.page.locator(".modal.show")).to_have_count(0)

        return self.add("lti", name, fill, f"&typeid={type_id}")

    def write(self, field, text):
        self.page.frame_locator(f"[id$='{field}_ifr']").first.locator("body").fill(text)

    def add_question(self, quiz, kind, prompt, fill=lambda: None):
        self.open(quiz.replace("view.php?id", "edit.php?cmid"))
        url = self.page.locator("a[data-action=addquestion]").last.get_attribute("href")
        self.open(f"/question/bank/editquestion/question.php?{url.partition('?')[2]}&qtype={kind}")
        self.page.fill("#id_name", prompt)
        self.write("id_questiontext", prompt)
        fill()
        self.page.click("#id_submitbutton")
        self.page.wait_for_url(re.compile(r"/quiz/edit\.php"))

    def attempt(self, quiz, essay, short):
        page = self.page
        self.open(quiz)
        page.get_by_role("button", name="Attempt quiz").click()
        self.write("_answer_id", essay)
        page.locator(".shortanswer input[type=text]").fill(short)
        page.locator("[name=next]").click()
        page.wait_for_url(re.compile("summary"))
        self.settle()
        page.get_by_role("button", name="Submit all and finish").click()
        page.locator(".modal.show").get_by_role("button", name="Submit all and finish").click()
        page.wait_for_url(re.compile("review"))

    def pull(self, picker, name):
        self.open(picker)
        row = self.tool.locator("#offers tr", has_text=f"{name} {self.suffix}")
        expect(row).to_be_visible()
        snap(self.page, "moodle-picker")
        row.get_by_role("button").click()
        expect(self.tool.locator("#pulled")).to_contain_text("Last pulled")
        snap(self.page, f"moodle-pulled-{name}")

    def grade(self, number, right):
        """Through the tool's pages over HTTP: the grading page has a Chromium test of its own."""
        teacher = self.visitor()
        teacher.add_mark("Half", "0.5", FEEDBACK, question=number)
        teacher.grade({right: "Correct", WRONG: "Half"}, question=number)

    def visitor(self):
        home = self.tool.locator(".tabs a").first.evaluate("link => link.href")
        return Visitor(home, self.tool.locator("meta[name=token]").get_attribute("content"))

    def release(self):
        self.tool.get_by_role("link", name="Release", exact=True).click()
        expect(self.tool.locator("tbody tr")).to_have_count(2)
        snap(self.page, "moodle-release")
        self.tool.locator("main button.primary").click()
        expect(self.tool.locator("#states .chip")).to_have_text(["Sent: 2"])

    def report(self, name):
        """The signed-in student's grade and feedback."""
        self.open(f"/grade/report/user/index.php?id={COURSE}")
        row = self.page.locator("table.user-grade tr:has(.column-grade)", has_text=name).last
        return float(row.locator(".column-grade").inner_text().split()[0]), row.locator(".column-feedback").inner_text()


def test_all_three_routes(tmp_path, tabs):
    moodle = Moodle(page := tabs.new_page())
    settings = {"base_url": os.environ.get("TEST_MOODLE_TOOL_URL"), "port": os.environ.get("TEST_MOODLE_TOOL_PORT")}
    with Running("serve", tmp_path / "data", **settings) as tool:
        tool.environment["GROUPGRADE_PORT"] = str(tool.port)
        try:
            moodle.sign_in("ADMIN")
            type_id = moodle.register(tool.run("platform", "invite").stdout.strip())
            command = [GROUPGRADE, "platform", "secret", "1", "--data-dir", tool.data_dir]
            subprocess.run(command, env=tool.environment, input=os.environ["TEST_MOODLE_TOKEN"].encode(), check=True)
            _teach_and_learn(moodle, type_id)
        finally:
            snap(page, "moodle-last")


def _teach_and_learn(moodle, type_id):
    page, tool = moodle.page, moodle.tool

    def questions(frame):
        frame.get_by_role("link", name="Write new questions").click()
        frame.locator("[name=title]").fill("Typed")
        frame.locator("[name=prompt]").fill("Capital of Australia?")
        frame.get_by_role("button", name="Add to the course").click()

    def online_text():
        moodle.write("id_introeditor", "Capital of Australia?")
        page.check("#id_assignsubmission_onlinetext_enabled")

    def one_page():
        page.locator("#id_questionsperpage").select_option("0", force=True)

    def median():
        page.fill("#id_answer_0", "median")
        page.select_option("#id_fraction_0", "1.0")

    moodle.sign_in("TEACHER")
    picker = moodle.add_link(type_id, "Picker", lambda frame: frame.get_by_role("button", name="Add the link").click())
    typed = moodle.add_link(type_id, "Typed", questions)
    assignment = moodle.add("assign", "Homework", online_text)
    quiz = moodle.add("quiz", "Test", one_page)
    moodle.add_question(quiz, "essay", "Capital of Australia?")
    moodle.add_question(quiz, "shortanswer", "The _____ is the middle value.", median)

    for student, text, short in (("STUDENT1", RIGHT, "medain"), ("STUDENT2", WRONG, WRONG)):
        moodle.sign_in(student)
        moodle.open(typed)
        tool.locator("textarea").fill(text)
        tool.get_by_role("button", name="Hand in").click()
        expect(tool.get_by_role("status").first).to_be_visible()
        moodle.open(f"{assignment}&action=editsubmission")
        moodle.write("id_onlinetext_editor", text)
        page.click("#id_submitbutton")
        expect(page.get_by_text("Submitted for grading")).to_be_visible()
        moodle.attempt(quiz, text, short)

    moodle.sign_in("TEACHER")
    moodle.open(typed)
    moodle.grade(1, RIGHT)
    moodle.release()
    moodle.pull(picker, "Homework")
    moodle.grade(1, RIGHT)
    moodle.release()
    moodle.pull(picker, "Test")
    expect(tool.get_by_role("heading", name="The _____ is the middle value.")).to_be_visible()
    moodle.grade(1, RIGHT)
    moodle.grade(2, "medain")
    moodle.release()

    moodle.sign_in("STUDENT2")
    assert moodle.report(f"Typed {moodle.suffix}") == (0.5, FEEDBACK)
    assert moodle.report(f"Homework {moodle.suffix}") == (0.5, FEEDBACK)
    per_question = "\n".join(f"Question {number} (0.5/1): {FEEDBACK}" for number in (1, 2))
    assert moodle.report(f"Test {moodle.suffix} (groupgrade)") == (5, per_question)
    moodle.open(assignment)
    expect(page.locator(".feedback")).to_contain_text(FEEDBACK.splitlines()[0])
    snap(page, "moodle-student")
