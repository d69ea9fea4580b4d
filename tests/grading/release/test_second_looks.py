import pytest
from sqlalchemy import select

from lti_tool.db.courses import Person, Reach
from lti_tool.db.decisions import Scope
from tests.support.term import give, release, submit


@pytest.fixture
def graded(moodle):
    """Four students wrote "ACT" and have 0 of 2, the fourth by a decision about him alone."""
    link, teacher = moodle.activity()
    moodle.answer(link, "ACT", "ACT", "ACT", "ACT", "Sydney")
    give(moodle, "ACT", "Incorrect")
    give(moodle, "ACT", "Incorrect", Scope.ANSWER, student="s4")
    give(moodle, "Sydney", "Incorrect")
    release(moodle, teacher)
    return link, teacher


def ask(world, link, user, reason="It is the territory."):
    return world.launch(user, link).post("second-look/1", reason=reason)


def press(teacher, page, selector):
    button = page.one(selector)
    return submit(teacher, button.find_parent("form"), button if button.has_attr("name") else None)


def test_agreeing_reaches_everyone_who_wrote_the_same_and_only_by_a_release(moodle, graded):
    link, teacher = graded
    assert "has not replied yet" in ask(moodle, link, "s1").text
    ask(moodle, link, "s1", "Twice")
    ask(moodle, link, "s2")
    assert "Second looks (2)" in teacher.get().text
    moodle.launch("s6", link).answer("ACT")
    give(moodle, "Sydney", "Correct")

    page = press(teacher, teacher.get("second-looks"), "#look-1 [name=mark]")
    assert "3 other students wrote the same" in page.text
    assert "1 student who wrote the same was graded individually" in page.text
    page = press(teacher, page, ".offer button")
    assert not page.all("[name=mark], .offer")
    moodle.work()
    waiting = moodle.launch("s1", link).get()
    assert "0/2" in waiting.one("#result").get_text()
    assert "once it is released" in waiting.text

    assert "Agreed, being sent" in press(teacher, page, "#unreleased button").text
    moodle.work()
    assert "Agreed and released" in teacher.get("second-looks").text
    assert [link.grade(f"s{number}").score for number in range(1, 6)] == [2, 2, 2, 0, 0]
    assert link.grade("s6") is None
    assert "new result. Points before: 0" in moodle.launch("s2", link).get().text


def test_declining_needs_a_note_which_the_student_reads(moodle, graded):
    link, teacher = graded
    assert "Say why" in ask(moodle, link, "s5", " ").error
    assert "once your answer has a grade" in ask(moodle, link, "s6").error
    ask(moodle, link, "s5")
    stale = teacher.get("second-looks")
    assert "Tell the student" in teacher.post("second-looks/1", note="").error
    teacher.post("second-looks/1", note="Sydney is only the largest city.")
    assert "only the largest city" in moodle.launch("s5", link).get().one(".look").get_text()
    assert "already has a reply" in press(teacher, stale, "[name=mark]").error


def test_a_colleagues_decision_is_shown_and_not_overwritten(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s1")
    stale = teacher.get("second-looks")
    give(moodle, "ACT", "Half", points="1")
    refused = press(teacher, stale, "[name=mark]")
    assert "Someone graded" in refused.error
    offer = press(teacher, refused, "[name=mark]")
    give(moodle, "ACT", "Incorrect")
    assert "Someone graded" in press(teacher, offer, ".offer button").error


def test_a_grade_that_was_put_right_on_the_grading_page_needs_no_second_release(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s5")
    give(moodle, "Sydney", "Correct")
    release(moodle, teacher)
    page = press(teacher, teacher.get("second-looks"), "[name=mark]")
    assert "Agreed and released" in page.text
    assert not page.all("#unreleased")


def test_limited_staff_see_and_change_only_their_own_students(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s1")
    ask(moodle, link, "s5", "Out of reach")
    with moodle.tool.session.begin() as db:
        people = {person.lms_id: person for person in db.scalars(select(Person))}
        people["t1"].limited = True
        db.add_all(Reach(staff_id=people["t1"].id, student_id=people[user].id) for user in ("s1", "s2"))
    page = teacher.get("second-looks")
    assert "Out of reach" not in page.text
    assert teacher.post("second-looks/2", note="No").status == 404
    assert "1 other student wrote" in press(teacher, page, "[name=mark]").text
    assert "Sydney" not in teacher.get("insights/1").text


def test_an_offer_says_whose_grades_it_lowers_and_can_spare_them(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, *["ACT"] * 4)
    give(moodle, "ACT", "Half", Scope.CLUSTER, points="1")
    give(moodle, "ACT", "Incorrect", Scope.CLUSTER)
    for user in ("s2", "s3"):
        give(moodle, "ACT", "Correct", student=user)
    release(moodle, teacher)
    ask(moodle, link, "s1")
    moodle.course.enrol(id="t2", name="Teacher 2", role="teacher")
    colleague = moodle.launch("t2", link)
    page = press(colleague, colleague.get("second-looks"), "[name=mark][value='3']")
    assert "2 would lose points" in page.text
    lowered = page.one(".offer .regrade").get_text()
    assert "Teacher 1 gave “Correct” to 2 of these answers" in lowered
    assert "from 2 to 1 points" in lowered
    page = press(colleague, page, ".offer .primary")
    press(colleague, page, "#unreleased button")
    moodle.work()
    assert [link.grade(f"s{number}").score for number in range(1, 5)] == [1, 2, 2, 1]


def test_an_agreement_whose_delivery_met_a_conflict_is_not_called_released(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s5")
    link.override("s5", 1)
    press(teacher, press(teacher, teacher.get("second-looks"), "[name=mark]"), "#unreleased button")
    moodle.work()
    assert "Agreed, but changed in the LMS" in teacher.get("second-looks").text
    page = moodle.launch("s5", link).get()
    assert page.one("#result strong").get_text() == "1/2"
    assert "new result" not in page.text


def test_an_undone_agreement_opens_the_request_again(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s5")
    press(teacher, teacher.get("second-looks"), "[name=mark]")
    press(teacher, teacher.get(teacher.question()), "#undo")
    assert "Second looks (1)" in teacher.get("second-looks").text
    assert "has not replied yet" in moodle.launch("s5", link).get().text
    assert "Declined" in teacher.post("second-looks/1", note="On reflection, no.").text


def test_a_student_who_was_declined_and_then_regraded_reads_so(moodle, graded):
    link, teacher = graded
    ask(moodle, link, "s5")
    teacher.post("second-looks/1", note="No.")
    give(moodle, "Sydney", "Correct")
    assert "Declined, then regraded" in teacher.get("second-looks").text
    assert "the grade stands" in moodle.launch("s5", link).get().text
    release(moodle, teacher)
    page = moodle.launch("s5", link).get()
    assert "the grade stands" not in page.text
    assert "Your result has changed since. Points before: 0" in page.text
