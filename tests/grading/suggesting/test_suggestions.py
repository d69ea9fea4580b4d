"""Which learner a question's stored guide has, and what happens to one that can't be read."""

import io

import numpy as np
from sqlalchemy import select, update

from lti_tool.db.activities import Question
from lti_tool.db.suggestions import StoredGuide
from lti_tool.grading.suggesting import advice, analysis, bases
from nlp.guide import Guide
from tests.support.desk import fill
from tests.support.suggesting import at_work
from tests.support.term import submit


def answered(world):
    _, teacher = world.activity()
    fill(world, ["Canberra", "Sydney", "Perth"])
    world.work()
    return teacher


def stored(world):
    """Return the guide's kind, and whether the suggestions are up to date."""
    with world.tool.session() as db:
        kind = Guide.from_bytes(db.scalar(select(StoredGuide.packed))).kind
        return kind, bases.are_current(db, db.get_one(Question, 1))


def test_another_pipeline_outdates_the_suggestions_until_its_learner_is_stored(moodle):
    teacher = answered(moodle)
    assert stored(moodle) == ("gaussian-process", True)
    submit(teacher, teacher.get("settings/1").one("main form"), pipeline="passfail")
    assert stored(moodle) == ("gaussian-process", False)
    moodle.work()
    assert stored(moodle) == ("svm", True)


def test_an_earlier_releases_guide_counts_as_absent_until_it_is_made_again(moodle):
    answered(moodle)
    earlier = io.BytesIO()
    np.savez(earlier, counts=np.ones(3))
    with moodle.tool.session.begin() as db:
        db.execute(update(StoredGuide).values(packed=earlier.getvalue()))
        db.execute(update(Question).values(model_version="earlier"))
    with at_work(moodle) as (db, question, _):
        assert advice.of(db, question, question.whole) is None
        analysis.request_outdated(db, "present")
    moodle.work()
    assert stored(moodle) == ("gaussian-process", True)
