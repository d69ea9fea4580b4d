"""The tool against a real Moodle, with its plugin and without, in Chromium. It runs only when `TEST_MOODLE_URL` is set.

Use a site made for trials: the tests install and uninstall the plugin, and leave courses, users and tools behind.
"""

import os
import re
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from lti_tool.grading.marking import rubrics
from lti_tool.markup import text_of_html
from tests.support.chromium import chromium, snap
from tests.support.process import Running
from tests.support.pulling import FEEDBACK
from tests.support.real_moodle import SITE, Course, Moodle, backstage, settled, states
from tests.support.servers import wait_for
from tests.support.uploading import take

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not SITE, reason="needs a real Moodle: see docs/moodle.md")]

GUIDE = Path(__file__).parents[2] / "docs" / "moodle.md"
#: With their information for graders.
ESSAYS = {
    "What does TCP do after a loss?": "<p>It halves the window</p><p>and resends.</p>",
    "How does TCP react to three duplicate acknowledgements?": "The window is halved, and the segment is resent.",
}
#: Model-written, each with the quiz's grade that it earns. The quiz doubles its marks, and 1.5 come from a choice.
ANSWERS = [
    (("<p>The window is halved and the segment resent.</p>", "median"), 15),
    (("<p>It is halved, as x&lt;y.</p>", "medain"), 12),
    (("<p>The segment is <b>resent</b>.</p>", "mean"), 6),
    (("", "mode"), 3),
]
POINTS = {"halved": 2.5, "resent": 1.5}
ITEMS = tuple(rubrics.item(statement, points) for statement, points in POINTS.items())


def by_its_words(criterion, text):
    return int(criterion.statement in text if criterion.statement else text in ("median", "medain"))


def quiz_in(course, students):
    """With each student's grade."""
    answers, grades = zip(*(ANSWERS[number % len(ANSWERS)] for number in range(students)), strict=True)
    return course.quiz(ESSAYS, answers), list(grades)


def keys(teacher):
    return {box.get_text().strip() for box in teacher.get("edit").all("[name=key]")} - {""}


def waiting_essays(quiz):
    return backstage("count", rows=f"{{quiz_attempts}} WHERE quiz = {quiz['id']} AND sumgrades IS NULL")


def pull_again(teacher):
    teacher.post("pull")
    return settled(teacher)


@pytest.fixture(scope="class")
def moodle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moodle")
    settings = {"base_url": os.environ.get("TEST_MOODLE_TOOL_URL"), "port": os.environ.get("TEST_MOODLE_TOOL_PORT")}
    with Running("serve", folder / "data", **settings) as running, chromium(folder / "profile") as tabs:
        yield Moodle(tabs.new_page(), running)


@pytest.fixture(autouse=True)
def last_screen(moodle, request):
    yield
    snap(moodle.page, f"moodle-end-of-{request.node.name}")


def connect_plugin(moodle):
    zip_file = moodle.running.data_dir.with_name("local_groupgrade.zip")
    moodle.command("platform", "plugin", zip_file)
    code, clicks = moodle.install_plugin(zip_file)
    assert "Connected platform 1," in moodle.command("platform", "connect", typed=code)
    return clicks


class TestWithThePlugin:
    """In order: the first installs it, and the last uninstalls it."""

    def test_from_the_zip_to_a_green_doctor(self, moodle):
        assert connect_plugin(moodle) <= 10
        assert {line.split()[0] for line in moodle.command("doctor").splitlines()} == {"ok"}
        moodle.open("/admin/webservice/tokens.php")
        assert "Missing capabilities" not in moodle.page.locator("tr", has_text="groupgrade (plugin)").inner_text()
        backstage("end_plugin_token_in", days=30)
        assert "warn  Platform 1: The token expires" in moodle.command("doctor")

    def test_a_quiz_of_100_attempts_with_random_essays(self, moodle):
        quiz, grades = quiz_in(course := Course(100), 100)
        moodle.sign_in(course, "t")
        teacher = moodle.grade_in_groups(quiz)
        snap(moodle.page, "moodle-pulled")
        assert keys(teacher) == {"It halves the window and resends.", list(ESSAYS.values())[1], "median"}
        assert waiting_essays(quiz) == 75
        ticks = {
            text_of_html(essay): ticked
            for ((essay, _), _), ticked in zip(ANSWERS, ("yy", "yn", "ny", "nn"), strict=True)
        }
        for number in (1, 3):
            moodle.grade_by_keyboard(teacher.question(number), POINTS, ticks)
        teacher.add_mark("Slip", "2", FEEDBACK, question=2)
        teacher.grade({"median": "Correct", "medain": "Slip", "mean": "Incorrect", "mode": "Incorrect"}, question=2)
        assert moodle.release(teacher, "quiz") == {"sent": 100}
        assert (waiting_essays(quiz), course.totals(), course.columns()) == (0, grades, 1)
        moodle.open(f"/mod/quiz/report.php?id={quiz['cmid']}&mode=grading")
        assert set(moodle.page.locator("#questionstograde td.c3").all_inner_texts()) == {"0"}
        moodle.open(f"/mod/quiz/review.php?attempt={quiz['attempts'][1]}")
        expect(moodle.page.locator(".essay .history")).to_contain_text("Teacher One")

        moodle.sign_in(course, "s2")
        moodle.open(f"/mod/quiz/review.php?attempt={quiz['attempts'][1]}")
        essay = moodle.page.locator(".que.essay")
        assert "2.50 out of 4.00" in essay.locator(".grade").inner_text()
        assert "Missing: resent" in essay.locator(".comment").inner_text()
        assert FEEDBACK in moodle.page.locator(".que.shortanswer .comment").inner_text()
        essay.scroll_into_view_if_needed()
        snap(moodle.page, "moodle-review")
        for path in (quiz["path"], f"/course/view.php?id={course.id}"):
            moodle.open(path)
            assert not moodle.page.locator("a[href*='groupgrade/launch'], a[href*='/mod/lti/view']").count()

    def test_a_course_forced_to_italian_with_changes_made_meanwhile(self, moodle):
        quiz, _ = quiz_in(course := Course(4, "it"), 4)
        moodle.sign_in(course, "t")
        teacher = moodle.grade_in_groups(quiz)
        moodle.grade(course, "Test", by_its_words, ITEMS)
        moodle.mark_by_hand(quiz["attempts"][1], "0,5")
        backstage("override", course=course.id, quiz=quiz["id"], user=course.users["s4"])
        assert moodle.release(teacher, "italian") == {"sent": 2, "conflict": 1, "failed": 1}
        assert course.totals() == [15, 4, 6, 1]
        moodle.page.locator("[name=overwrite]").click()
        wait_for(lambda: states(teacher) == {"sent": 3, "failed": 1}, 120)
        assert course.totals() == [15, 12, 6, 1]

        backstage("set_maximum", quiz=quiz["id"], slot=1, maximum=11.5)
        moodle.grade(course, "Test", lambda *_: 1)
        assert moodle.release(teacher, "other-maximum") == {"sent": 1, "failed": 3}
        assert moodle.release(pull_again(teacher), "new-maximum") == {"sent": 3, "failed": 1}
        assert course.totals() == [15, 15, 15, 1]

    def test_an_assignment_with_a_rubric(self, moodle):
        rubric = {"City": {"Another": 0, "Canberra": 3}, "Reason": {"None": 0, "Vague, x<y": 1, "Clear": 2}}
        course = Course(12)
        assignment = course.assignment("Homework", ["Canberra, a compromise", "Sydney"] * 6, rubric=rubric)
        moodle.sign_in(course, "t")
        teacher = moodle.grade_in_groups(assignment)
        moodle.grade(
            course,
            "Homework",
            lambda row, text: -1 if "Canberra" in text else int(row.statement == "Reason"),
            feedback=FEEDBACK,
        )
        assert moodle.release(teacher, "rubric") == {"sent": 12}
        assert course.totals() == [20, 4] * 6
        moodle.sign_in(course, "s2")
        moodle.open(assignment["path"])
        feedback = moodle.page.locator(".feedback")
        assert feedback.locator(".level.checked .definition").all_inner_texts() == ["Another", "Vague, x<y"]
        assert [remark.split() for remark in feedback.locator("td.remark").all_inner_texts()] == [FEEDBACK.split()] * 2
        expect(feedback.locator("tr", has_text="Graded by")).to_contain_text("Teacher One")
        feedback.scroll_into_view_if_needed()

    def test_a_marking_guide_and_a_scale(self, moodle):
        course = Course(2)
        moodle.sign_in(course, "t")
        for name, settings in (
            ("Guided", {"guide": {"City": 3, "Reason": 1}}),
            ("Scaled", {"scale": "Poor,Fair,Good"}),
        ):
            teacher = moodle.grade_in_groups(course.assignment(name, ["Canberra", "Sydney"], **settings))
            moodle.grade(course, name, lambda row, text: -1 if text == "Canberra" or row.statement == "Reason" else 0)
            assert moodle.release(teacher, name) == {"sent": 2}
        assert course.totals() == [20 + 3, 5 + 1]

    def test_groups_and_allocations_limit_an_assistant(self, moodle):
        quiz, _ = quiz_in(course := Course(3), 3)
        users = course.users
        allocating = {"markingworkflow": 1, "markingallocation": 1}
        assignment = course.assignment("Homework", ["Canberra", "Sydney", "Perth"], settings=allocating)
        backstage("separate", course=course.id, cmid=quiz["cmid"], users=[users["a"], users["s2"]])
        backstage("allocate", cmid=assignment["cmid"], user=users["s3"], marker=users["a"])
        moodle.sign_in(course, "t")
        for activity, title in ((quiz, "Test"), (assignment, "Homework")):
            moodle.grade_in_groups(activity)
            moodle.grade(course, title, lambda *_: -1)
        moodle.sign_in(course, "a")
        assert [name.get_text() for name in moodle.grade_in_groups(assignment).get("release").all("td.name")] == [
            "Student 3"
        ]
        assert moodle.release(moodle.grade_in_groups(quiz), "limited") == {"sent": 1}
        assert course.totals() == [None, 15, None]

    def test_a_teacher_without_rights_is_refused(self, moodle):
        quiz, _ = quiz_in(course := Course(2), 2)
        moodle.sign_in(course, "a")
        assistant = moodle.grade_in_groups(quiz)
        moodle.sign_in(course, "t")
        moodle.grade_in_groups(quiz)
        moodle.grade(course, "Test", by_its_words, ITEMS)
        backstage("prohibit", cmid=quiz["cmid"], capability="mod/quiz:grade")
        assistant.release()
        wait_for(lambda: states(assistant) == {"failed": 2}, 120)
        assert "does not let you grade it" in assistant.get("deliveries").text
        assert waiting_essays(quiz) == 2
        moodle.sign_in(course, "a")
        moodle.open(quiz["path"])
        assert not moodle.page.locator("a[href*='groupgrade/launch']").count()

    def test_the_plugin_itself_refuses_what_the_tool_should_not_send(self):
        quiz, _ = quiz_in(course := Course(2), 2)
        users = course.users
        backstage("separate", course=course.id, cmid=quiz["cmid"], users=[users["a"], users["s2"]])
        asked = {"wstoken": backstage("plugin_token"), "moodlewsrestformat": "json", "quizid": quiz["id"]}

        def call(function, grader, arguments):
            form = asked | {"wsfunction": f"local_groupgrade_{function}", "graderid": users[grader]} | arguments
            return requests.post(f"{SITE}/webservice/rest/server.php", form, timeout=120).json()

        def mark(grader, points, attempt=quiz["attempts"][0]):
            whose = {"attempts[0][id]": attempt, "attempts[0][userid]": users["s1"]}
            given = {"slot": 1, "mark": points, "comment": "", "seal": read["responses"][0]["seal"]}
            reply = call("mark_attempts", grader, whose | {f"attempts[0][marks][0][{k}]": v for k, v in given.items()})
            return reply["errorcode"] if "errorcode" in reply else reply[0]["refusal"]

        (read,) = call("get_attempts", "t", {"userids[0]": users["s1"], "texts": 0})["attempts"]
        assert [mark("s1", 4), mark("a", 4), mark("t", 5)] == ["maynotgrade", "outofreach", "outofrange"]
        assert [mark("t", 4, quiz["attempts"][1]), mark("t", 1), mark("t", 4)] == ["otherattempt", None, "changed"]
        assert (course.totals(), read["shown"]) == ([9, None], True)

    def test_uninstalling_leaves_nothing_but_the_marks(self, moodle):
        traces = (
            "{role} WHERE shortname = 'local_groupgrade'",
            "{user} WHERE username LIKE 'local_groupgrade%' AND deleted = 0",
            "{config_plugins} WHERE plugin = 'local_groupgrade'",
            "{external_services} WHERE component = 'local_groupgrade'",
            "{external_services_functions} WHERE externalserviceid NOT IN (SELECT id FROM {external_services})",
            "{external_tokens} WHERE externalserviceid NOT IN (SELECT id FROM {external_services})",
        )
        marks = "{question_attempt_steps} WHERE state LIKE 'mangr%'"
        before = backstage("count", rows=marks)
        assert all(backstage("count", rows=rows) for rows in traces[:4])
        moodle.uninstall_plugin()
        assert [backstage("count", rows=rows) for rows in (*traces, marks)] == [0] * len(traces) + [before]


@pytest.fixture(scope="class")
def type_id(moodle):
    """Registered by invitation, and with a token that has exactly what the guide lists."""
    guide = GUIDE.read_text("utf-8")
    functions = set(re.findall(r"`((?:core|mod|gradereport|tool)_\w+)`", guide))
    capabilities = set(re.findall(r"`(\w+/\w+:\w+)`", guide))
    moodle.sign_in()
    type_id = moodle.register(moodle.command("platform", "invite").strip())
    token = backstage("token", functions=sorted(functions), capabilities=sorted(capabilities))
    moodle.command("platform", "secret", "1", typed=token)
    return type_id


class TestWithoutThePlugin:
    def picker(self, moodle, course, type_id):
        moodle.sign_in(course, "t")
        return moodle.add_link(course, type_id, "Picker", lambda frame: frame.locator("button.primary").click())

    def test_answers_typed_in_the_tool_and_an_assignment(self, moodle, type_id):
        def questions(frame):
            frame.get_by_role("link", name="Write new questions").click()
            frame.locator("[name=title]").fill("Typed")
            frame.locator("[name=prompt]").fill("Capital of Australia?")
            frame.get_by_role("button", name="Add to the course").click()

        course = Course(1)
        course.assignment("Homework", ["Sydney, as x&lt;y"])
        picker = self.picker(moodle, course, type_id)
        expect(moodle.frame.locator("#offers")).to_contain_text("1 handed in")
        typed = moodle.add_link(course, type_id, "Typed", questions)
        moodle.sign_in(course, "s1")
        moodle.open(typed)
        moodle.frame.locator("textarea").fill("Sydney, as x<y")
        moodle.frame.get_by_role("button", name="Hand in").click()
        expect(moodle.frame.get_by_role("status").first).to_be_visible()

        moodle.sign_in(course, "t")
        moodle.open(typed)
        for teacher in (moodle.visitor(moodle.frame), moodle.pull(picker, "Homework")):
            teacher.add_mark("Half", "0.5", FEEDBACK)
            teacher.grade({"Sydney, as x<y": "Half"})
            teacher.release()
            wait_for(lambda teacher=teacher: states(teacher) == {"sent": 1}, 120)
        moodle.sign_in(course, "s1")
        assert [moodle.report(course, name) for name in ("Typed", "Homework")] == [(0.5, FEEDBACK)] * 2

    def test_a_worksheet_goes_back(self, moodle, type_id, tmp_path):
        def from_a_file(frame):
            frame.get_by_role("link", name="Start from a file").click()
            frame.locator("[name=title]").fill("From a file")
            frame.locator("button.primary").click()

        page = moodle.page
        assignment = (course := Course(2)).assignment("Homework", ["Canberra", "Sydney"])
        moodle.sign_in(course, "t")
        moodle.open(moodle.add_link(course, type_id, "From a file", from_a_file))
        teacher = moodle.visitor(moodle.frame)
        plugin_page = f"{assignment['path']}&plugin=offline&pluginsubtype=assignfeedback&action=viewpluginpage"
        sheet = page.request.get(f"{SITE}{plugin_page}&pluginaction=downloadgrades").body()
        preview = teacher.upload(sheet).url
        wait_for(lambda: teacher.get(preview).all("main form button.primary"), 120)
        take(teacher, teacher.get(preview))
        wait_for(lambda: teacher.get().all(".tabs a[href*='/questions/']"), 120)
        teacher.add_mark("Half", "10", FEEDBACK)
        teacher.grade({"Canberra": "Correct", "Sydney": "Half"})
        moodle.frame.locator("body").evaluate("(_, address) => location.assign(address)", f"{teacher.home}export")
        with page.expect_download() as downloading:
            moodle.frame.get_by_role("button", name="Download the worksheet").click()
        downloading.value.save_as(graded := tmp_path / "graded.csv")

        moodle.open(f"{plugin_page}&pluginaction=uploadgrades")
        moodle.drop(graded)
        page.click("#id_submitbutton")
        page.get_by_role("button", name="Confirm", exact=True).click()
        expect(page.get_by_role("button", name="Continue")).to_be_visible()
        assert course.totals() == [20, 10]
        moodle.sign_in(course, "s2")
        assert moodle.report(course, "Homework") == (10, FEEDBACK)

    def test_an_italian_quiz_goes_to_a_column_and_moves_once_there_is_the_plugin(self, moodle, type_id):
        quiz, grades = quiz_in(course := Course(4, "it"), 4)
        teacher = moodle.pull(self.picker(moodle, course, type_id), "Test")
        assert keys(teacher) == {"median"}
        moodle.grade(course, "Test", by_its_words, ITEMS)
        teacher.release()
        wait_for(lambda: states(teacher) == {"sent": 4}, 120)
        # The blank essay needs no marking, so that student has a grade in the quiz too.
        assert course.totals() == [15, 12, 6, 6]
        wait_for(lambda: "e così anche" in teacher.get("release").text, 120)
        backstage("discount", course=course.id, quiz=quiz["id"])
        wait_for(lambda: not teacher.get("release").all("#counts-twice"), 120)
        assert course.totals() == grades

        moodle.mark_by_hand(quiz["attempts"][1], "0,5")
        assert "Student 2" in pull_again(teacher).get("release").one("#marked-otherwise").get_text()

        backstage("discount", course=course.id, quiz=quiz["id"], on=False)
        connect_plugin(moodle)
        moodle.sign_in(course, "t")
        teacher = moodle.grade_in_groups(quiz)
        moodle.page.goto(f"{teacher.home}release")
        snap(moodle.page, "moodle-move")
        moodle.page.locator("#move button").click()
        assert moodle.release(settled(teacher), "moved") == {"sent": 3, "conflict": 1}
        moodle.page.locator("[name=overwrite]").click()
        wait_for(lambda: states(teacher) == {"sent": 4}, 120)
        wait_for(lambda: course.columns() == 1, 120)
        assert (waiting_essays(quiz), course.totals()) == (0, grades)
        moodle.uninstall_plugin()
