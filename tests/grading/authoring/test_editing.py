"""The editor's form: sent twice, overtaken, filled in wrongly, and changed after a release."""

from sqlalchemy import func, select

from lti_tool.db.activities import Activity
from tests.support.term import fields
from tests.support.world import CAPITAL

WHY = ("Why was it chosen?", "", "1")


def form_of(page):
    form = fields(page.one("main form"))
    del form["token"]
    return form


def with_question(form, prompt):
    added = {"id": "", "prompt": prompt, "key": "Yes\r\n\r\nYes ", "points": "1,50"}
    return form | {name: [*form[name], value] for name, value in added.items()}


def test_a_title_given_here_stays_until_the_lms_has_another(moodle):
    link, teacher = moodle.activity()
    teacher.write_activity([(*CAPITAL, "1")], title="Mine")
    assert moodle.launch("s1", link).get().one("h1").get_text() == "Mine"
    link.title = "Renamed there"
    assert moodle.launch("s1", link).get().one("h1").get_text() == "Renamed there"


def test_a_double_click_on_save_saves_once(moodle):
    _, teacher = moodle.activity()
    form = with_question(form_of(teacher.get("edit")), "Another?") | {"title": "New", "time_zone": "Europe/Rome"}
    assert [teacher.post("edit", **form).status for _ in range(2)] == [200, 200]
    assert form_of(teacher.get("edit"))["prompt"] == [CAPITAL[0], "Another?"]


def test_a_double_click_adds_one_activity_to_the_course(moodle):
    teacher = moodle.launch("t1")
    links = [teacher.add_activity(moodle.course, [(*CAPITAL[:2], "2.5")], column="scale") for _ in range(2)]
    assert (links[0].custom, links[0].points) == (links[1].custom, links[1].points)
    for _ in range(2):
        assert teacher.post("upload/start", title="From a file").status == 200
    with moodle.tool.session() as db:
        assert db.scalar(select(func.count(Activity.id))) == 2


def test_two_forms_that_change_different_things_are_both_saved(moodle):
    _, teacher = moodle.activity([CAPITAL, WHY])
    form = form_of(teacher.get("edit"))
    theirs = {"prompt": [CAPITAL[0], ""], "key": ["ACT", ""], "closes": "2099-01-01T12:00"}
    teacher.post("edit", **with_question(form | theirs, "Theirs?"))
    mine = {"points": ["3", "1"], "time_zone": "Asia/Tokyo"}
    assert teacher.post("edit", **with_question(form | mine, "Mine?")).status == 200
    saved = form_of(teacher.get("edit"))
    assert (saved["closes"], saved["time_zone"]) == (["2099-01-01T12:00"], ["UTC"])
    assert saved["prompt"] == [CAPITAL[0], "Mine?", "Theirs?"]
    assert (saved["key"][0], saved["points"][0]) == ("ACT", "3")


def test_a_field_that_both_changed_is_shown_and_can_then_be_saved(moodle):
    _, teacher = moodle.activity()
    form = form_of(teacher.get("edit"))
    teacher.post("edit", **form | {"key": "ACT", "title": "Theirs"})
    page = teacher.post("edit", **form | {"key": "Canberra city"})
    assert "Question 1, Accepted answers: ACT" in page.text
    assert form_of(teacher.get("edit"))["key"] == ["ACT"]
    assert teacher.post("edit", **form_of(page)).status == 200
    saved = form_of(teacher.get("edit"))
    assert (saved["key"], saved["title"]) == (["Canberra city"], ["Theirs"])


def test_an_error_names_its_question_and_field(moodle):
    _, teacher = moodle.activity()
    page = teacher.write_activity([(*CAPITAL, "1"), ("", "", "1"), ("Why?", "", "many")])
    assert page.error.startswith("Question 3, Points: “many”")
    assert [field["value"] for field in page.all("[aria-invalid]")] == ["many"]
    assert teacher.post("settings", clusters="1").error.startswith("Number of groups: ")


def test_a_past_closing_time_needs_confirming_once_and_the_overview_shows_it(moodle):
    _, teacher = moodle.activity(closes="2099-01-01T12:00")
    assert "Closes on 1 Jan 2099" in teacher.get().text
    page = teacher.write_activity([(*CAPITAL, "1")], closes="2020-01-01T12:00")
    assert page.error.startswith("Closing time: That time is past")
    assert page.all("[name=close_now]")
    assert "Closed on 1 Jan 2020" in teacher.post("edit", **form_of(page), close_now="on").text
    assert teacher.post("edit", **form_of(teacher.get("edit"))).status == 200


def test_a_question_added_after_the_release_is_warned_of_and_can_be_answered(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    teacher.grade({"Canberra": "Correct"})
    teacher.release()
    moodle.work()
    assert "1 student already has a grade" in teacher.post("edit", **form_of(teacher.get("edit")), add="").text
    teacher.write_activity([(*CAPITAL, "1"), WHY])

    student = moodle.launch("s1", link)
    assert [box["name"] for box in student.get().all("#answers textarea")] == ["answer-2"]
    assert "have been graded" in student.post("answers", **{"answer-1": "Sydney", "answer-2": "Because"}).error
    assert "2/2" in student.post("answers", **{"answer-2": "A compromise"}).one("#result").get_text()
    teacher.grade({"A compromise": "Correct"}, question=2)
    teacher.release()
    moodle.work()
    assert link.grade("s1").score == 3
    assert not student.get().all("#answers")
