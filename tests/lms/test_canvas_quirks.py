"""Where Canvas's source departs from what one would expect of it."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from lti_tool.db.courses import Person
from lti_tool.lms.claims import LTI, VARIABLES
from lti_tool.sandbox.canvas.classic_quizzes import regrade
from lti_tool.sandbox.canvas.roles import ADMINISTRATOR
from lti_tool.sandbox.coursework import Question
from tests.support.pulling import cell, pull_again, release, settle
from tests.support.uploading import fields, upload
from tests.support.world import CAPITAL

ESSAY = Question(1, "<p>Capital of Australia?</p>", 4)
CHOICE = Question(2, "Is 2 prime?", 4, "choice", ["yes"])
MARKUP = "Only if x<y, and not <b> or &lt;\nSecond line"


def quiz_of(canvas):
    quiz = canvas.allow_pulls().course.add_coursework("quiz", "Quiz", [ESSAY, CHOICE], 8)
    for user in ("s1", "s2"):
        canvas.course.hand_in(quiz, user, {1: "Canberra", 2: "no"})
    return quiz


def points(quiz, user):
    return [response.points for response in quiz.work[user].attempts[-1].responses]


def test_a_regraded_quiz_keeps_the_points_given_since(canvas):
    quiz = quiz_of(canvas)
    for user in ("s1", "s2"):
        regrade(quiz.work[user])
        quiz.work[user].attempts[0].responses[1].points = 3
    canvas.course.hand_in(quiz, "s2", {1: "Canberra", 2: "yes"})
    teacher = canvas.pull(quiz)
    teacher.grade({"Canberra": "Correct"})
    release(canvas, teacher)
    assert (points(quiz, "s1"), points(quiz, "s2")) == ([4, 3], [4, 4])
    assert set(teacher.states().values()) == {"sent"}


def test_a_quiz_total_typed_in_the_gradebook_is_not_added_to(canvas):
    teacher = canvas.pull(quiz := quiz_of(canvas))
    teacher.grade({"Canberra": "Correct"})
    canvas.course.mark(quiz, "s1", 7)
    release(canvas, teacher)
    assert (teacher.states()["Student 1"], cell(quiz, "s1")) == ("conflict", (7, []))
    settle(canvas, teacher, "Student 1", "overwrite")
    assert (teacher.states()["Student 1"], cell(quiz, "s1")) == ("sent", (4, []))


def test_someone_who_may_not_edit_a_quiz_grades_what_a_colleague_pulled(canvas):
    quiz = quiz_of(canvas)
    canvas.course.enrol(id="a1", name="Assistant", role="assistant").grades_only = True
    assistant = canvas.pull(quiz, "a1")
    assert "may edit the quiz" in assistant.get().one("#pull").get_text()
    pull_again(canvas, canvas.pull(quiz))
    assert "may edit the quiz" not in pull_again(canvas, assistant).text
    assistant.grade({"Canberra": "Correct"})
    release(canvas, assistant)
    assert points(quiz, "s1") == [4, 0]


@pytest.mark.parametrize("pulled", [True, False])
def test_feedback_that_looks_like_markup_is_shown_as_written_and_once(canvas, pulled):
    if pulled:
        place = canvas.allow_pulls().assignment("Sydney")
        teacher = canvas.pull(place)
    else:
        place, teacher = canvas.activity()
        canvas.answer(place, "Sydney")
    teacher.add_mark("City", "1", MARKUP)
    teacher.grade({"Sydney": "City"})
    canvas.work()
    canvas.lms.fail("drop-reply")
    release(canvas, teacher)
    assert (teacher.states(), place.grade("s1").comments) == ({"Student 1": "sent"}, [MARKUP])


def test_two_essays_of_a_new_quiz_with_one_prompt_are_both_pulled(canvas):
    questions = [Question(1, "<p>Why?</p>", 4), CHOICE, Question(3, "<p>Why?</p>", 2)]
    quiz = canvas.allow_pulls().course.add_coursework("new-quiz", "Quiz", questions, 10)
    canvas.course.hand_in(quiz, "s1", {1: "Because", 2: "yes", 3: "Since"})
    teacher = canvas.pull(quiz)
    teacher.grade({"Because": "Incorrect"})
    teacher.grade({"Since": "Correct"}, question=2)
    release(canvas, teacher)
    assert quiz.grade("s1").score == 6


def test_an_activity_of_one_section_unenrols_nobody_and_the_gradebook_file_has_canvas_ids(canvas):
    canvas.lms.tool_custom = VARIABLES
    canvas.course.people["s1"].group = 7
    _, teacher = canvas.activity()
    link, _ = canvas.activity()
    link.section = 7
    upload(canvas, teacher, "student,answer\ns2@example.com,Canberra")
    teacher.grade({"Canberra": "Correct"})
    form = teacher.get("export").one("#canvas")
    download = teacher.post(form["action"], **fields(form) | {"title": "Week 1; capitals", "out_of": "2"})
    lines = download.reply.content.decode().splitlines()
    assert lines == ['"Student","ID","Section","Week 1; capitals"', "Student 2 [s2],s2,,2.00"]


def test_users_from_another_shard_are_pulled_graded_and_known_again(canvas):
    teacher_id, student_id = "70530000000000012", "70530000000000013"
    canvas.course.enrol(id=teacher_id, name="Visiting teacher", role="teacher")
    canvas.course.enrol(id=student_id, name="Visiting student")
    assignment = canvas.allow_pulls().assignment("Canberra")
    canvas.course.hand_in(assignment, student_id, {1: "Canberra"})
    teacher = canvas.pull(assignment, teacher_id)
    teacher.grade({"Canberra": "Correct"})
    release(canvas, teacher)
    assert cell(assignment, student_id) == (2, [])
    canvas.launch(student_id, canvas.activity()[0])
    with canvas.tool.session() as db:
        assert db.scalars(select(Person.lms_id).filter_by(native_id=student_id)).all() == [student_id]


def test_a_closed_grading_period_is_not_taken_for_a_missing_student(canvas):
    link, teacher = canvas.activity()
    canvas.answer(link, "Canberra", "Canberra")
    teacher.grade({"Canberra": "Correct"})
    canvas.course.people["s1"].period_closed = True
    release(canvas, teacher)
    assert "closed grading period" in teacher.deliveries()["Student 1"].get_text()
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent"}


def test_a_student_with_an_extension_answers_after_the_lock_date(canvas):
    link, _ = canvas.activity()
    link.locks_at = datetime.now(UTC) - timedelta(hours=1)
    link.extensions["s1"] = datetime.now(UTC) + timedelta(hours=1)
    late = [canvas.launch(user, link).post("answers", **{"answer-1": "Canberra"}) for user in ("s1", "s2")]
    assert [bool(page.error) for page in late] == [False, True]


def test_an_assistant_stays_within_her_section_once_the_course_is_concluded(canvas):
    canvas.allow_pulls().course.enrol(id="a1", name="Assistant", role="assistant").limited = True
    canvas.course.people["a1"].group = canvas.course.people["s2"].group = 7
    link, _ = canvas.activity()
    canvas.answer(link, "Canberra", "Sydney")
    canvas.picker("a1")
    canvas.course.concluded = True
    assistant = canvas.launch("a1", link)
    canvas.work()
    assert "0 of 1 graded" in assistant.get().text


def test_a_designer_writes_questions_until_someone_answers_and_never_sees_an_answer(canvas):
    canvas.course.enrol(id="d1", name="Designer", role="designer")
    link = canvas.launch("d1").add_activity(canvas.course, [CAPITAL])
    designer = canvas.launch("d1", link)
    assert designer.write_activity([("Capital of Italy?", "Rome", "2", "1")]).status == 200
    assert "Capital of Italy?" in canvas.launch("s1", link).get().text
    canvas.answer(link, "Milan")
    assert "teachers and teaching assistants" in designer.get().text
    assert [designer.get(path).status for path in ("edit", "questions/1", "release", "upload")] == [403] * 4
    assert designer.post("edit", title="Changed").status == 403


@pytest.mark.parametrize("roles", [ADMINISTRATOR, None])
def test_those_who_do_not_grade_are_told_so_kindly_beside_an_assignment(canvas, roles):
    canvas.course.enrol(id="d1", name="Designer", role="designer")
    link = canvas.course.find_link(f"assignment_view:{canvas.allow_pulls().assignment('A').id}")
    state, nonce, _ = canvas.login()
    claims = canvas.claims(nonce, "d1", link)
    claims[LTI + "roles"] = roles or claims[LTI + "roles"]
    page = canvas.post_launch(state, canvas.lms.sign(claims))
    assert (page.status, page.error) == (200, "")
    assert "teachers and teaching assistants" in page.text
