"""Groups that a teacher can begin on while the larger model reviews the answers."""

import pytest

from lti_tool.jobs import workload
from nlp import engine
from tests.support.desk import fill
from tests.support.suggesting import entries

CLASS = ["Canberra", "canberra city", "it is Canberra", "Sydney", "it is Sydney", "Melbourne"]


@pytest.fixture
def before_the_review(moodle, monkeypatch):
    """Runs the worker, and calls a function once, just as the reviews begin."""

    def work(function):
        review_features = engine.review_features

        def reviewing(*arguments):
            monkeypatch.setattr(engine, "review_features", review_features)
            function()
            return review_features(*arguments)

        monkeypatch.setattr(engine, "review_features", reviewing)
        moodle.work()

    return work


def places(world):
    return [(entry.cluster, entry.subcluster) for entry in entries(world).values()]


def test_a_handful_of_answers_waits_for_its_final_groups(moodle, before_the_review):
    moodle.activity()
    fill(moodle, CLASS)
    seen = []
    before_the_review(lambda: seen.extend(places(moodle)))
    assert seen == [(None, None)] * len(CLASS)
    assert all(cluster for cluster, _ in places(moodle))


def test_groups_that_she_begins_on_stay_and_get_their_suggestions(moodle, before_the_review, monkeypatch):
    monkeypatch.setattr(workload, "SLIGHT", 0)
    _, teacher = moodle.activity()
    fill(moodle, CLASS)
    seen = []

    def begin():
        seen.extend(places(moodle))
        teacher.grade({"Sydney": "Incorrect"})

    before_the_review(begin)
    assert all(cluster for cluster, _ in seen) and places(moodle) == seen
    assert [entry.text for entry in entries(moodle).values() if entry.mark_id] == ["Sydney"]
    assert all(entry.sure is not None for entry in entries(moodle).values())
