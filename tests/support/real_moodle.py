"""A real Moodle in Chromium, and a `groupgrade serve` beside it. docs/moodle.md lists the variables."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urljoin
from uuid import uuid4

from playwright.sync_api import expect
from sqlalchemy import select

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.db.locks import lock
from lti_tool.grading.marking import decisions, rubrics
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.runtime.tool import Tool
from lti_tool.settings import Settings
from tests.support.chromium import snap
from tests.support.process import GROUPGRADE
from tests.support.servers import wait_for
from tests.support.visitor import Visitor
from tests.support.walker import Walker

SITE = os.environ.get("TEST_MOODLE_URL", "").rstrip("/")
_BACKSTAGE = Path(__file__).parents[1] / "real_moodle" / "backstage.php"
_PASSWORD = f"Trial-{uuid4().hex}"


def backstage(action, **arguments):
    command = ["php", _BACKSTAGE, os.environ["TEST_MOODLE_DIR"], action, json.dumps(arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


class Course:
    """Its people go by "t", "a", "s1", "s2" and so on."""

    def __init__(self, students, language=""):
        self.name = f"trial{uuid4().hex[:6]}"
        made = backstage("course", shortname=self.name, lang=language, students=students, password=_PASSWORD)
        self.id, self.users = made["id"], made["users"]

    def by_user_id(self, values):
        """The n-th value is that of student n."""
        return {self.users[f"s{number}"]: value for number, value in enumerate(values, 1)}

    def quiz(self, essays, answers):
        quiz = backstage("quiz", course=self.id, name="Test", essays=essays)
        attempts = backstage("attempt", quiz=quiz["id"], answers=self.by_user_id(answers))
        return quiz | {"attempts": list(attempts.values()), "path": f"/mod/quiz/view.php?id={quiz['cmid']}"}

    def assignment(self, name, texts, **settings):
        made = backstage("assignment", course=self.id, name=name, texts=self.by_user_id(texts), **settings)
        return made | {"path": f"/mod/assign/view.php?id={made['cmid']}"}

    def totals(self):
        totals = backstage("totals", course=self.id) or {}
        return [totals.get(str(user_id)) for who, user_id in self.users.items() if who.startswith("s")]

    def columns(self):
        return backstage("count", rows=f"{{grade_items}} WHERE courseid = {self.id} AND itemtype <> 'course'")


class Moodle:
    def __init__(self, page, running):
        self.page, self.running = page, running
        self.frame = page.frame_locator("#contentframe")
        page.set_default_timeout(90_000)

    def command(self, *arguments, typed=""):
        command = [GROUPGRADE, *arguments, "--data-dir", self.running.data_dir]
        environment = self.running.environment | {"GROUPGRADE_PORT": str(self.running.port)}
        done = subprocess.run(command, env=environment, input=typed, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def open(self, path):
        self.page.goto(SITE + path)
        self.settle()

    def settle(self):
        self.page.wait_for_function("window.M?.util?.pending_js?.length === 0")

    def sign_in(self, course=None, who=None):
        """Without a course, as the administrator."""
        user, password = (
            (f"{course.name}-{who}", _PASSWORD) if course else os.environ["TEST_MOODLE_ADMIN"].split(":", 1)
        )
        self.page.goto("about:blank")
        self.page.context.clear_cookies()
        # Not by typing: the page's script replaces the password box at some moment, and empties it.
        login = f"{SITE}/login/index.php"
        token = re.search(r'name="logintoken" value="(\w+)"', self.page.request.get(login).text())[1]
        form = {"username": user, "password": password, "logintoken": token}
        assert "testsession" in self.page.request.post(login, form=form, max_redirects=0).headers["location"]

    def install_plugin(self, zip_file):
        """From the installer's page to the connection code. Returns that, and the clicks, of which the drag is one."""
        page = self.page
        clicks = []

        def click(target):
            clicks.append(target)
            target.click()

        self.sign_in()
        self.open("/admin/tool/installaddon/index.php")
        self.drop(zip_file)
        clicks.append("the drag")
        click(page.get_by_role("button", name="Install plugin from the ZIP file"))
        expect(page.get_by_text("Validation successful")).to_be_visible()
        snap(page, "moodle-validated")
        click(page.get_by_role("button", name="Continue"))
        page.wait_for_url(re.compile("admin/index"))
        click(page.get_by_role("button", name="Continue"))
        click(page.get_by_role("button", name="Upgrade Moodle database now"))
        click(page.get_by_role("button", name="Continue"))
        expect(page.get_by_label("Address of groupgrade")).to_be_visible()
        snap(page, "moodle-setting")
        click(page.get_by_role("button", name="Save changes"))
        page.wait_for_url(lambda url: "upgradesettings" not in url)
        self.settle()
        click(page.locator(".local-groupgrade-code"))
        snap(page, "moodle-code")
        return page.evaluate("getSelection().toString()"), len(clicks)

    def drop(self, file):
        """Drag it from the desktop onto the page's file box."""
        box = self.page.locator(".filepicker-filelist").bounding_box()
        drag = {
            "x": box["x"] + 50,
            "y": box["y"] + 30,
            "data": {"items": [], "files": [str(file)], "dragOperationsMask": 1},
        }
        browser = self.page.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver", "drop"):
            browser.send("Input.dispatchDragEvent", drag | {"type": step})
        expect(self.page.locator(".filepicker-filename a")).to_have_text(file.name)

    def uninstall_plugin(self):
        self.sign_in()
        self.open("/admin/plugins.php?uninstall=local_groupgrade&confirm=0&return=overview")
        self.page.get_by_role("button", name="Continue").click()
        expect(self.page.get_by_text("its folder")).to_be_visible()
        self.page.get_by_role("button", name="Continue").click()
        self.page.wait_for_url(lambda url: "plugins.php" not in url or "delete" not in url)
        # Moodle goes through its upgrade pages whenever its code has changed.
        self.page.goto(f"{SITE}/admin/index.php?confirmupgrade=1&confirmrelease=1&confirmplugincheck=1&cache=0")

    def register(self, link):
        """By dynamic registration. Returns the tool's id in Moodle."""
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
        frame.locator("#finish").click()
        card = page.locator(".tool-card:has(a.activate)", has_text="groupgrade")
        expect(card.first).to_be_visible()
        type_id = max((one.get_attribute("data-type-id") for one in card.all()), key=int)
        with page.expect_response(lambda reply: "mod_lti_update_tool_type" in reply.url):
            page.locator(f"[data-type-id='{type_id}'] a.activate").click()
        return type_id

    def add_link(self, course, type_id, name, choose):
        """Returns the activity's address within the site."""
        self.open(f"/course/modedit.php?add=lti&course={course.id}&section=1&typeid={type_id}")
        self.page.locator("[name=selectcontent]").click()
        choose(self.page.frame_locator("#contentitem-page-iframe"))
        expect(self.page.locator("#id_name")).not_to_have_value("")
        expect(self.page.locator(".modal.show")).to_have_count(0)
        self.page.fill("#id_name", name)
        self.page.click("#id_submitbutton")
        self.frame.locator("meta[name=token]").wait_for(state="attached")
        return self.page.url.removeprefix(SITE).partition("&")[0]

    def grade_in_groups(self, activity):
        """Follow the plugin's link from the activity's page, and wait for the pull."""
        self.open(activity["path"])
        menu = self.page.locator(".secondary-navigation")
        link = menu.locator("a[href*='groupgrade/launch.php']")
        if not link.is_visible():
            menu.locator(".dropdownmoremenu > a").click()
        snap(self.page, "moodle-link")
        link.click()
        return self._pulled(self.page)

    def pull(self, picker, name):
        self.open(picker)
        snap(self.page, "moodle-picker")
        self.frame.locator("#offers tr", has_text=name).get_by_role("button").click()
        return self._pulled(self.frame)

    def _pulled(self, place):
        expect(place.locator("#pulled")).to_be_visible()
        return settled(self.visitor(place))

    def visitor(self, place):
        home = place.locator(".tabs a, form[action$='/upload']").first.evaluate("one => one.href ?? one.action")
        return Visitor(urljoin(home, "."), place.locator("meta[name=token]").get_attribute("content"))

    def release(self, teacher, name):
        """Press the button in Chromium. Returns how many deliveries ended in each state."""
        self.page.goto(f"{teacher.home}release")
        snap(self.page, f"moodle-release-{name}")
        self.page.locator("main form:has([name=seal]) button.primary").click()
        self.page.wait_for_url(re.compile("deliveries"))
        wait_for(lambda: "waiting" not in states(teacher), 600)
        self.page.reload()
        snap(self.page, f"moodle-deliveries-{name}")
        return states(teacher)

    def mark_by_hand(self, attempt_id, mark):
        """The essay, in Moodle's own form. That is a pop-up, which reloads the page that opened it."""
        self.open(f"/mod/quiz/review.php?attempt={attempt_id}")
        with self.page.expect_popup() as opening:
            self.page.locator(".essay .commentlink a").click()
        form = opening.value
        form.locator("input[name$='-mark']").fill(mark)
        with form.expect_event("close", timeout=120_000):
            form.click("#id_submitbutton")
        self.settle()

    def report(self, course, name):
        """The signed-in student's grade and feedback."""
        self.open(f"/grade/report/user/index.php?id={course.id}")
        row = self.page.locator("table.user-grade tr:has(.column-grade)", has_text=name).last
        grade = row.locator(".column-grade").inner_text().split()[0]
        return float(grade.replace(",", ".")), row.locator(".column-feedback").inner_text()

    def grade_by_keyboard(self, question, items, ticks):
        """Paste a rubric at this question's address, and follow the grading page to its end."""
        self.page.goto(f"{question}/rubric")
        self.page.fill("#pasted", "\n".join(f"{statement} [{points}]" for statement, points in items.items()))
        with self.page.expect_navigation():
            self.page.click("#save")
        # The page holds back a key that is pressed just as it has changed by itself.
        Walker(self.page, self.page.main_frame, list(items), ticks, lambda _: self.page.wait_for_timeout(1500)).walk()

    def grade(self, course, title, choose, items=None, feedback=None):
        """Grade a pulled activity through the grading functions, which is quicker.

        `choose(criterion, text)` gives a place in its ladder. `items` is the rubric of each 4-point question.
        """
        tool = Tool(Settings(data_dir=self.running.data_dir))
        with tool.session.begin() as db:
            hers = select(Person).filter_by(lms_id=str(course.users["t"]))
            teacher = db.scalars(hers).one()
            activity = db.scalars(select(Activity).filter_by(course_id=teacher.course_id, title=title)).one()
            viewer = viewer_of(db, teacher, activity)
            for question in activity.questions:
                lock(db, question)
                if items and question.points == 4:
                    rubrics.apply(db, question, rubrics.Draft(4, items))
                for mark in question.marks if feedback else ():
                    mark.feedback = feedback
                answers = db.scalars(select(Answer).filter_by(question_id=question.id, current=True)).all()
                gifts = [
                    (criterion.ladder[choose(criterion, answer.text)], [answer.id])
                    for criterion in question.criteria
                    for answer in answers
                ]
                seal = decisions.clash_of(db, viewer, Scope.ANSWER, gifts).seal
                decisions.give_together(db, question, viewer, Scope.ANSWER, gifts, confirmed=seal)
        tool.database.dispose()


def settled(teacher):
    """Once no pull is under way."""
    wait_for(lambda: not teacher.get().all("#pull [data-busy]"), 600)
    return teacher


def states(teacher):
    chips = teacher.get("deliveries").all("#states .chip")
    return {chip["class"][1]: int(chip.get_text().rpartition(":")[2]) for chip in chips}
