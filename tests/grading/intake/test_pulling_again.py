"""What changed in the LMS since the last pull arrives, and what the LMS lost stays within reach."""

from copy import deepcopy
from dataclasses import replace

import pytest
from sqlalchemy import select

from lti_tool.db.answers import Answer
from lti_tool.lms.moodle.quiz_items import mends
from lti_tool.sandbox.coursework import Question
from tests.support.pulling import cell, graded, pull_again, release
from tests.support.suggesting import entries
from tests.support.world import CAPITAL, follow


def tallies(page):
    return [label.get_text() for label in page.all("label[for^=graded]")]


def prompts(page):
    return [heading.get_text() for heading in page.all("section h2")]


def graded_quiz(world, kind="quiz", prompt="Capital of Australia?"):
    questions = [Question(1, prompt, 4), Question(2, "Is 2 prime?", 2, "choice", ["yes"])]
    quiz = world.allow_pulls().course.add_coursework(kind, "Quiz", questions, 6)
    world.course.hand_in(quiz, "s1", {1: "Canberra", 2: "yes"})
    teacher = world.pull(quiz)
    teacher.grade({"Canberra": "Correct"})
    return quiz, teacher


@pytest.mark.parametrize(("flavour", "kind"), [("moodle", "quiz"), ("canvas", "quiz"), ("canvas", "new-quiz")])
def test_a_quiz_questions_new_points_and_text_arrive(make_world, flavour, kind):
    world = make_world(flavour)
    quiz, teacher = graded_quiz(world, kind)
    quiz.questions[0].points = 8
    quiz.questions[0].prompt = "Which city is the seat of Australia's government?"
    quiz.column.maximum = 10
    if kind == "new-quiz":
        world.course.mark(quiz, "s1", 2)
    world.course.hand_in(quiz, "s2", {1: "Sydney", 2: "yes"})

    page = pull_again(world, teacher)
    assert (prompts(page), tallies(page)) == ([quiz.questions[0].prompt], ["1 of 2 graded"])
    assert "Question 1 is now worth 8 points, not 4" in page.text
    release(world, teacher)
    assert teacher.states() == {"Student 1": "sent"}
    column = next(iter(world.course.columns.values())) if flavour == "moodle" else quiz.column
    assert (column.grades["s1"].score, column.maximum) == (10, 10)
    assert not pull_again(world, teacher).all(".change")


@pytest.mark.parametrize("pulled_between", [True, False])
def test_attempts_that_kept_a_questions_typo_stay_with_those_that_have_it_mended(world, pulled_between):
    quiz = world.allow_pulls().course.add_coursework("quiz", "Quiz", [Question(1, "Capital of Austrlia?", 4)], 4)
    world.course.hand_in(quiz, "s2", {1: "Canberra"})
    if pulled_between:
        world.pull(quiz)
    quiz.questions[0] = replace(quiz.questions[0], prompt="Capital of Australia?")
    for user in ("s1", "s3"):
        world.course.hand_in(quiz, user, {1: "Sydney"})
    teacher = world.pull(quiz)
    for page in (teacher.get(), pull_again(world, teacher)):
        assert (prompts(page), tallies(page)) == (["Capital of Australia?"], ["0 of 3 graded"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Capital of Australia?", "Capital of Austria?"),
        ("What is 2 + 3?", "What is 2 + 4?"),
        ("Is x > 0?", "Is x < 0?"),
        ("Define mitosis.", "Define meiosis."),
        ("Che cos'è un anione?", "Che cos'è un catione?"),
    ],
)
def test_random_questions_that_look_alike_are_not_taken_for_a_typo(one, other):
    assert not mends(one, other)
    assert not mends(other, one)


def test_two_slots_with_one_text_keep_both_answers(moodle):
    quiz = moodle.allow_pulls().course.add_coursework("quiz", "Quiz", [Question(n, "Explain.", 2) for n in (1, 2)], 4)
    moodle.course.hand_in(quiz, "s1", {1: "First", 2: "Second"})
    teacher = moodle.pull(quiz)
    assert teacher.find("First", question=1)
    assert teacher.find("Second", question=2)


def test_an_assignments_new_prompt_arrives_and_the_teachers_own_wording_stays_until_then(world):
    assignment, teacher = graded(world)
    teacher.write_activity([("In her own words", "ACT", "2", "1")])
    assert prompts(pull_again(world, teacher)) == ["In her own words"]
    assignment.questions[0].prompt = "Name the capital."
    page = pull_again(world, teacher)
    assert (prompts(page), tallies(page)) == (["Name the capital."], ["2 of 3 graded"])
    assert teacher.get("edit").one("[name=key]").get_text() == "ACT"


@pytest.mark.parametrize(("flavour", "change"), [("moodle", "draft"), ("moodle", "removed"), ("canvas", "removed")])
def test_work_that_was_withdrawn_is_not_released_and_has_its_grade_when_it_comes_back(make_world, flavour, change):
    world = make_world(flavour)
    assignment, teacher = graded(world)
    attempts = deepcopy(assignment.work["s1"].attempts)
    assignment.work["s1"].attempts = [replace(attempts[0], finished=False)] if change == "draft" else []
    page = pull_again(world, teacher)
    assert tallies(page) == ["1 of 2 graded"]
    assert "is a draft again: 1" in page.text
    release(world, teacher)
    assert list(teacher.states()) == ["Student 2"]

    assignment.work["s1"].attempts = attempts
    assert tallies(pull_again(world, teacher)) == ["2 of 3 graded"]
    release(world, teacher)
    assert cell(assignment, "s1") == (2, [])


def test_a_pull_says_how_many_grades_went_with_changed_answers(world):
    assignment, teacher = graded(world)
    for user in ("s1", "s3"):
        world.course.hand_in(assignment, user, {1: "Perth"})
    assert "need grading again: 1." in pull_again(world, teacher).text


def test_a_deleted_quiz_attempt_is_not_released(world):
    quiz, teacher = graded_quiz(world)
    quiz.work["s1"].attempts.clear()
    assert tallies(pull_again(world, teacher)) == []
    assert "Student 1" not in teacher.get("release").text


@pytest.mark.parametrize(
    ("flavour", "loss"), [("moodle", "deleted"), ("canvas", "deleted"), ("moodle", "token"), ("canvas", "token")]
)
def test_grades_stay_within_reach_when_the_lms_no_longer_lists_their_activity(make_world, flavour, loss):
    world = make_world(flavour)
    assignment, _ = graded(world)
    key = world.key_of(assignment)
    if loss == "deleted":
        world.course.coursework.clear()
    else:
        world.lms.api_secret = "another"
        if flavour == "canvas":
            world.lms.flavour.oauth.grants.clear()
    picker = world.launch("t1", world.picker_link())
    world.work()
    assert picker.get().one("#offers button")["value"] == key
    teacher = follow(picker.post("sources", key=key))
    world.work()
    assert (prompts(teacher.get()), tallies(teacher.get())) == ([CAPITAL[0]], ["2 of 3 graded"])
    assert teacher.post("export/results").reply.content.startswith(b"PK")


def test_a_deleted_assignment_opens_to_no_assistant_who_was_never_cleared_for_it(moodle):
    moodle.course.enrol(id="a1", name="Assistant", role="assistant")
    graded(moodle, separate_groups=True)
    moodle.course.coursework.clear()
    assert not moodle.picker("a1").get().all("#offers button")


def test_italian_answers_in_an_english_course_are_read_as_italian_unless_she_says_otherwise(moodle):
    texts = ("Perché il ghiaccio è meno denso dell'acqua", "L'acqua si espande quando congela", "Non lo so proprio")
    teacher = moodle.pull(moodle.allow_pulls().assignment(*texts))
    assert "Answers read in Italiano" in teacher.get().text
    teacher.post("settings", language="en")
    moodle.work()
    assert "Answers read in" not in teacher.get().text


def test_pulled_pictures_stand_alone_with_no_suggestion_and_a_way_to_see_them(world):
    assignment = world.allow_pulls().assignment("Canberra")
    for user in ("s2", "s3"):
        world.course.hand_in(assignment, user, {1: f'<p><img src="/files/{user}/image.png"></p>'})
    world.pull(assignment)
    with world.tool.session() as db:
        pictures = db.scalars(select(Answer).filter_by(attached="picture")).all()
    assert len({answer.wording for answer in pictures}) == len({answer.address for answer in pictures}) == 2
    assert {(own.sure, own.probability, own.cluster) for own in entries(world).values() if own.attached} == {
        (False, None, None)
    }
