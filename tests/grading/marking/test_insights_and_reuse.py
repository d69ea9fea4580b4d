"""What a teacher takes from a graded question: a start for next term."""

import pytest
from sqlalchemy import delete, select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import DecidedAnswer, Scope, Standing
from lti_tool.grading.marking.examples import examples_of
from tests.support.term import give, submit
from tests.support.world import CAPITAL


@pytest.fixture
def graded(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney", "Sydney", "It is Sydney", "Perth", "Canberra", "ACT")
    give(moodle, "Sydney", "Largest city", points="0.5", feedback="Large, but not the capital.")
    give(moodle, "It is Sydney", "Largest city")
    give(moodle, "Perth", "Incorrect", Scope.SUGGESTIONS)
    give(moodle, "Canberra", "Correct")
    return link, teacher


def words(elements):
    return [" ".join(element.get_text().split()) for element in elements]


def newest(db):
    return db.scalars(select(Question).order_by(Question.id.desc())).first()


def reuse(teacher, **choices):
    page = teacher.get("edit")
    return submit(teacher, page.one("main form"), page.one("[name=reuse]"), **choices).one("main form")


def test_next_term_gets_questions_keys_and_marks_and_no_answers_unless_asked(moodle, graded):
    teacher = moodle.launch("t1", course=moodle.add_course("next"))
    assert submit(teacher, reuse(teacher), points="4").status == 200
    with moodle.tool.session() as db:
        copy = newest(db)
        assert (copy.id, copy.prompt, copy.key) == (2, CAPITAL[0], ["Canberra"])
        assert [(mark.name, mark.points) for mark in copy.marks] == [
            ("Correct", 4),
            ("Incorrect", 0),
            ("Largest city", 1),
        ]
        assert examples_of(db, copy) == []


def test_a_copied_course_can_take_the_teachers_own_grades_as_examples_which_erasure_reaches(moodle, graded):
    course = moodle.add_course("next")
    teacher = moodle.launch("t1", course.add_link("Quiz", graded[0].custom, 2), course)
    assert submit(teacher, reuse(teacher, examples="on")).status == 200
    with moodle.tool.session() as db:
        copy = newest(db)
        assert (len(copy.activity.questions), len(copy.marks)) == (1, 3)
        assert examples_of(db, copy) == [("Sydney", 0.25), ("It is Sydney", 0.25), ("Canberra", 1)]
        db.execute(delete(DecidedAnswer).filter_by(answer_id=3))
        db.execute(delete(Standing).filter_by(answer_id=3))
        db.execute(delete(Answer).filter_by(id=3))
        db.commit()
        assert len(examples_of(db, copy)) == 2
        submit(teacher, teacher.get("edit").one("main form"), **{"drop-examples-0": "on"})
        assert examples_of(db, copy) == []


def test_a_student_who_teaches_elsewhere_can_reuse_nothing_of_her_teachers(moodle, graded):
    course = moodle.add_course("own")
    course.enrol(id="s1", name="Student 1", email="s1@example.com", role="teacher")
    outsider = moodle.launch("s1", course=course)
    assert not outsider.get().all("#reuse")
    for attempt in ({"reuse": "", "original": "1"}, {"original-0": "1", "with-examples-0": "on"}):
        page = outsider.write_activity([("Mine?", "", "1")], **attempt)
        assert "a course that you teach" in page.error
        assert words(page.all("[name=key]")) == [""]


def test_pulled_work_is_offered_only_to_those_whom_the_lms_let_grade_it(moodle):
    moodle.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="teacher")
    moodle.pull(moodle.allow_pulls().assignment("Canberra"))
    assert "Essay" in moodle.launch("t1").get("edit").one("[name=original]").get_text()
    colleague = moodle.launch("t2")
    assert not colleague.get("edit").all("#reuse")
    assert "a course that you teach" in colleague.write_activity([CAPITAL], **{"original-0": "1"}).error
