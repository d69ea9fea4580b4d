import pytest
from sqlalchemy import func, select

from lti_tool.cli import BadInput
from lti_tool.cli.demo_courses import load_courses
from lti_tool.cli.startup import open_tool
from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.grading.marking import reanalysis
from lti_tool.sandbox import PracticeLms
from lti_tool.settings import Settings


def practice_lms(flavour, state_file):
    return PracticeLms("http://127.0.0.1:8001", "http://localhost:8000", flavour, state_file)


def test_the_demos_courses_load_once_and_open_on_an_exam_with_a_rubric(tmp_path):
    tool = open_tool(Settings(data_dir=tmp_path))
    lms = practice_lms("moodle", tmp_path / "lms")
    counts = []
    for _ in range(2):
        load_courses(tool, lms)
        with tool.session() as db:
            counts.append(db.scalar(select(func.count(Answer.id))))
    assert counts[0] == counts[1] > 0
    for course in lms.courses.values():
        with tool.session() as db:
            question = db.scalar(select(Activity).filter_by(title=course.links[0].title)).questions[0]
            assert [criterion.has.points for criterion in question.criteria] == [1, 1, 1, 1, -1]
            assert len(set(db.scalars(select(Answer.wording).filter_by(question_id=question.id)))) == 80
    with pytest.raises(BadInput, match="other LMS"):
        load_courses(tool, practice_lms("canvas", tmp_path / "lms"))


def test_in_the_demo_a_latecomer_answers_and_the_assistant_pulls_the_quiz(world, monkeypatch):
    # Reading every answer of the demo would take the models a minute.
    monkeypatch.setattr(reanalysis, "request", lambda *_, **__: None)
    load_courses(world.tool, world.lms)
    course = world.lms.courses["en"]
    quiz = next(own for own in course.coursework.values() if own.kind == "quiz")

    world.pull(quiz, "assistant", course)
    with world.tool.session() as db:
        essay = db.scalar(select(Activity).filter_by(pulled=True)).questions[0]
        assert db.scalar(select(func.count()).where(Answer.question_id == essay.id)) == 80
    assert world.launch("s81", course.links[0], course).answer("Mutation", "It bursts").status == 200
