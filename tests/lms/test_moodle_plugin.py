"""A Moodle with groupgrade's plugin: marks go into the quiz, in the teacher's name and with her rights."""

from dataclasses import replace

import pytest
from sqlalchemy import select

from lti_tool.db.releases import Delivery
from lti_tool.lms.moodle import plugin_quiz, quiz_marks
from lti_tool.sandbox.coursework import Question
from lti_tool.sandbox.moodle import quizzes
from tests.support import pulling
from tests.support.pulling import FEEDBACK, cell, pull_again, release, settle
from tests.support.quizzes import CHOICE, DRAWN, ESSAY, SHORT, graded, parts, quiz_of
from tests.support.uploading import fields
from tests.support.visitor import Visitor


@pytest.fixture
def moodle(moodle):
    moodle.lms.plugin = True
    return moodle


def revise(quiz, question, **changes):
    """A new version, which earlier attempts do not get."""
    quiz.questions = [replace(one, **changes) if one.id == question.id else one for one in quiz.questions]


def prompts(teacher):
    return [box.get_text().strip() for box in teacher.get("edit").all("[name=prompt]") if box.get_text().strip()]


def test_marks_and_comments_go_into_the_quiz_and_to_no_column(moodle, monkeypatch):
    monkeypatch.setattr(plugin_quiz, "_PAGE", 2)
    monkeypatch.setattr(quiz_marks, "_MOST_MARKS", 4)
    teacher = graded(moodle, quiz := quiz_of(moodle, points=20))
    moodle.lms.fail("drop-reply")
    release(moodle, teacher)
    assert set(teacher.states().values()) == {"sent"}
    assert parts(quiz, "s1") == [(1, FEEDBACK), (2, ""), (4, "")]
    assert quiz.work["s1"].attempts[-1].responses[0].marker_id == "t1"
    assert ([quiz.grade(user).score for user in ("s1", "s2", "s3")], moodle.course.columns) == ([14, 6, 20], {})
    pull_again(moodle, teacher)
    assert "no new or changed grade" in teacher.get("release").text


def test_a_mark_given_in_moodle_is_replaced_only_when_she_says_so(moodle, monkeypatch):
    teacher = graded(moodle, quiz := quiz_of(moodle))
    quizzes.mark(quiz, "s2", 2, 3, "Close", "t2")
    write = quiz_marks.QuizMarks.write_lot

    def overtaken(*arguments):
        quizzes.mark(quiz, "s3", 1, 2, "", "t2")
        return write(*arguments)

    monkeypatch.setattr(quiz_marks.QuizMarks, "write_lot", overtaken)
    release(moodle, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict", "Student 3": "conflict"}
    assert (parts(quiz, "s2")[1], parts(quiz, "s3")[0]) == ((3, "Close"), (2, ""))
    settle(moodle, teacher, "Student 2", "overwrite")
    assert parts(quiz, "s2")[1] == (1, FEEDBACK)

    quizzes.mark(quiz, "s1", 1, 1, "Her own words", "t2")
    teacher.grade({"Sydney": "Incorrect"})
    release(moodle, teacher)
    assert (parts(quiz, "s1")[0], parts(quiz, "s2")[1]) == ((1, "Her own words"), (0, ""))


def test_what_changed_since_the_pull_stops_that_student_alone(moodle):
    teacher = graded(moodle, quiz := quiz_of(moodle))
    moodle.course.hand_in(quiz, "s1", {1: "<p>Canberra</p>", 3: "median", 4: "yes"})
    quiz.column.locked.add("s2")
    release(moodle, teacher)
    rows = {name: row.get_text() for name, row in teacher.deliveries().items()}
    assert "work changed" in rows["Student 1"] and "overridden or locked" in rows["Student 2"]
    assert [parts(quiz, user)[slot][0] for user, slot in (("s1", 0), ("s2", 1), ("s3", 0))] == [None, None, 4]


def test_a_question_with_other_points_is_pulled_again_and_keeps_its_marks(moodle):
    essay = replace(ESSAY)
    quiz = moodle.allow_pulls().course.add_coursework("quiz", "Quiz", [essay], 10)
    moodle.course.hand_in(quiz, "s1", {1: "<p>Sydney</p>"})
    teacher = moodle.pull(quiz)
    teacher.grade({"Sydney": "Incorrect"})
    release(moodle, teacher)
    essay.points = 2 / 3
    teacher.grade({"Sydney": "Correct"})
    release(moodle, teacher)
    assert "points of this assignment or quiz changed" in teacher.deliveries()["Student 1"].get_text()
    pull_again(moodle, teacher)
    release(moodle, teacher)
    assert (teacher.states(), parts(quiz, "s1")) == ({"Student 1": "sent"}, [(2 / 3, "")])


def test_questions_are_told_apart_by_their_entry_and_by_what_they_ask(moodle):
    slip, twin = replace(ESSAY, prompt="Captial of Australia?"), Question(5, DRAWN.prompt, 4)
    quiz = moodle.allow_pulls().course.add_coursework("quiz", "Quiz", [slip, DRAWN, twin], 10)
    moodle.course.hand_in(quiz, "s1", {1: "Sydney", 2: "Bern"})
    moodle.course.hand_in(quiz, "s2", {1: "Perth", 5: "Zurich"})
    teacher = moodle.pull(quiz)
    revise(quiz, slip, prompt=ESSAY.prompt, grader_info="<p>Canberra,</p><p>not Sydney</p>")
    revise(quiz, DRAWN, prompt="Capital of Swaziland?")
    moodle.course.hand_in(quiz, "s3", {1: "Canberra", 2: "Mbabane"})
    pull_again(moodle, teacher)
    assert prompts(teacher) == ["Capital of Australia?", *["Capital of Switzerland?"] * 2, "Capital of Swaziland?"]
    assert teacher.get("edit").one("[name=key]").get_text().strip() == "Canberra, not Sydney"


def test_long_information_for_graders_does_not_stop_her_saving_the_settings(moodle):
    quiz = quiz_of(moodle)
    revise(quiz, ESSAY, grader_info="Canberra. " * 300)
    teacher = moodle.pull(quiz)
    form = teacher.get("edit").one("form:has([name=prompt])")
    assert teacher.post(form["action"], **fields(form)).status == 200


def test_a_quiz_that_was_graded_before_the_plugin_keeps_its_questions_and_grades(moodle):
    moodle.lms.plugin = False
    teacher = graded(moodle, quiz := quiz_of(moodle))
    moodle.lms.plugin = True
    moodle.course.hand_in(quiz, "s5", {2: "Bern", 3: "median", 4: "no"})
    pull_again(moodle, teacher)
    assert len(prompts(teacher)) == 3
    release(moodle, teacher)
    assert (parts(quiz, "s1")[0], moodle.course.columns) == ((1, FEEDBACK), {})


def test_a_quiz_that_stays_in_its_column_is_still_said_to_count_twice(moodle):
    moodle.lms.plugin = False
    release(moodle, teacher := graded(moodle, quiz := quiz_of(moodle)))
    quizzes.mark(quiz, "s2", 2, 1, "", "t1")
    moodle.lms.plugin = True
    page = pull_again(moodle, teacher)
    assert "and so does its groupgrade column" in page.one("#counts-twice").get_text()
    assert "give it its weight back" in page.one("#move").get_text()


def test_neither_an_unmarked_question_nor_a_closed_review_holds_marks_back(moodle):
    quiz = moodle.allow_pulls().course.add_coursework("quiz", "Quiz", [SHORT, CHOICE], 10, comments=False)
    moodle.course.hand_in(quiz, "s1", {3: "medain", 4: "yes"})
    quiz.work["s1"].attempts[0].responses[1].points = None
    teacher = moodle.pull(quiz)
    assert "review options hide comments" in teacher.get().text
    teacher.grade({"medain": "Correct"})
    release(moodle, teacher)
    assert parts(quiz, "s1") == [(2, ""), (None, "")]
    with moodle.tool.session() as db:
        assert db.scalars(select(Delivery.found)).one()["hidden"]


def test_rights_are_those_of_the_activity_and_are_checked_again_on_release(moodle):
    teacher = graded(moodle, quiz := quiz_of(moodle))
    moodle.course.enrol("a1", "Assistant", role="assistant")
    quiz.barred.add("a1")
    assert not moodle.picker("a1").get().all("#offers")
    quiz.barred.add("t1")
    release(moodle, teacher)
    assert parts(quiz, "s1")[0] == (None, "")


def test_an_assignment_is_graded_in_her_name(moodle):
    assignment, teacher = pulling.graded(moodle)
    release(moodle, teacher)
    assert (cell(assignment, "s2"), assignment.work["s2"].grader_id) == ((0.5, [FEEDBACK]), "t1")


def test_grade_in_groups_opens_the_picker_on_that_quiz(moodle):
    key = moodle.key_of(quiz_of(moodle))
    state, nonce, token = moodle.login(target_link_uri=f"{moodle.lms.launch_url}?open={key}")
    launched = moodle.post_launch(state, moodle.lms.sign(moodle.claims(nonce, link=moodle.picker_link())))
    moodle.work()
    page = Visitor(moodle.tool_url + launched.reply.headers["Location"], token).get()
    assert page.one("form[data-submit-now] [name=key]")["value"] == key
