"""Suggestions for items and levels, from the real models: what is stored when, and what an edit does to them."""

import re
from pathlib import Path

import pytest
from sqlalchemy import func, select

import nlp
from lti_tool.db.decisions import Scope
from lti_tool.db.outputs import Chunk
from lti_tool.db.rubrics import CriterionKind
from lti_tool.grading.marking import rubrics
from lti_tool.grading.marking.board import Board
from lti_tool.grading.suggesting import bases, outputs, proposals, reasons
from lti_tool.jobs import workload
from nlp.engine import Engine
from nlp.rubrics.reader import RubricReader
from tests.support.desk import fill
from tests.support.marking import colleague, limit
from tests.support.suggesting import LOSS, LOSS_ANSWERS, at_work, entries, set_rubric, tick

RESENT = "The lost segment is sent again"
HALVED = "The window is halved"


@pytest.fixture
def asked(moodle):
    link, _ = moodle.activity([LOSS])
    fill(moodle, LOSS_ANSWERS)
    return link


def before_each(monkeypatch, kind, method, look):
    """Have `look` called with the arguments of each call of a method, which then runs as usual."""
    original = getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda *args, **named: look(*args[1:]) or original(*args, **named))


def test_each_answer_gets_a_mark_a_passage_and_if_unsure_a_reason(moodle, asked):
    fill(moodle, ["", "See [img: image.png]"], first=20)
    set_rubric(moodle, RESENT, HALVED)
    moodle.work()
    halved = entries(moodle, 1)
    with at_work(moodle) as (_, question, _):
        item = question.criteria[1]
    assert halved[LOSS_ANSWERS[0]].excerpt == "Then it halves the congestion window."
    assert [halved[LOSS_ANSWERS[n]].suggested_mark_id for n in (0, 2)] == [item.has.id, item.lacks.id]
    assert (halved[""].sure, halved[""].suggested_mark_id) == (True, item.lacks.id)
    assert halved["See [img: image.png]"].reason == reasons.UNREADABLE
    assert all((entry.reason is None) == entry.sure for entry in halved.values())


def test_passages_and_groups_are_stored_before_entailment(moodle, asked, monkeypatch):
    set_rubric(moodle, RESENT)
    seen = []
    before_each(monkeypatch, RubricReader, "find", lambda *_: seen.extend(entries(moodle).values()))
    moodle.work()
    assert len(seen) == len(LOSS_ANSWERS)
    assert all(entry.passage and entry.cluster and entry.sure is None for entry in seen)


def test_groups_and_proposals_come_before_the_key_is_weighed_and_a_rubric_calls_that_off(moodle, asked, monkeypatch):
    monkeypatch.setattr(workload, "LIGHT", 100)
    seen = {}

    def write_a_rubric(*_):
        with at_work(moodle) as (db, question, teacher):
            seen["proposals"] = proposals.proposals(db, question, teacher)
        seen["clusters"] = [entry.cluster for entry in entries(moodle).values()]
        set_rubric(moodle, HALVED)

    before_each(monkeypatch, Engine, "_weigh", write_a_rubric)
    moodle.work()
    assert all(seen["clusters"]) and "The window is halved." in [one.statement for one in seen["proposals"]]
    assert all(entry.sure is not None for entry in entries(moodle).values())
    with at_work(moodle) as (db, question, teacher):
        assert "The window is halved." not in [one.statement for one in proposals.proposals(db, question, teacher)]


def test_rewording_an_item_hides_its_suggestions_and_redoes_only_it(moodle, asked, monkeypatch):
    set_rubric(moodle, RESENT, HALVED)
    moodle.work()
    resent = entries(moodle, 0)
    sought = []
    before_each(monkeypatch, RubricReader, "find", lambda criterion, *_: sought.append(criterion.levels[0].statement))
    set_rubric(moodle, RESENT, "The connection is closed")
    assert {(entry.sure, entry.passage) for entry in entries(moodle, 1).values()} == {(None, None)}
    with at_work(moodle) as (db, question, _):
        assert not bases.are_current(db, question)
    moodle.work()
    assert sought == ["The connection is closed"] and entries(moodle, 0) == resent
    assert entries(moodle, 1)[LOSS_ANSWERS[2]].excerpt == "It closes the connection."


def test_an_item_that_is_reworded_while_it_is_sought_gets_no_stale_suggestion(moodle, asked, monkeypatch):
    set_rubric(moodle, HALVED)
    before_each(monkeypatch, RubricReader, "find", lambda *_: set_rubric(moodle, "The connection is closed"))
    moodle.work()
    closed = entries(moodle)
    assert closed[LOSS_ANSWERS[2]].probability > 0.5 > closed[LOSS_ANSWERS[0]].probability


def test_her_ticks_teach_the_model_and_accepted_suggestions_do_not(moodle, asked):
    set_rubric(moodle, HALVED)
    moodle.work()

    def chance():
        return entries(moodle)[LOSS_ANSWERS[7]].probability

    unaided = chance()
    strict = dict.fromkeys((LOSS_ANSWERS[0], LOSS_ANSWERS[4]), "n")
    tick(moodle, strict, Scope.SUGGESTIONS)
    assert chance() == unaided
    tick(moodle, strict)
    assert chance() < unaided - 0.1


def test_levels_get_the_likeliest_mark_and_groups_run_from_yes_to_no(moodle, asked):
    names = {"Nothing about speed": 0, "The sender slows down": 1, HALVED: 2}
    levels = tuple(rubrics.MarkDraft(name, points) for name, points in reversed(names.items()))
    lone = rubrics.CriterionDraft(CriterionKind.LEVELS, "Style", levels[:1])
    set_rubric(moodle, rubrics.CriterionDraft(CriterionKind.LEVELS, "Congestion", levels), lone)
    moodle.work()
    with at_work(moodle) as (db, question, teacher):
        assert bases.are_current(db, question)
        shown = Board(db, question, teacher)
        points = {mark.id: mark.points for mark in question.marks}
    suggested = {entry.text: points[entry.suggested_mark_id] for entry in shown.all.entries}
    assert [suggested[LOSS_ANSWERS[number]] for number in (0, 6, 5)] == [2, 1, 0]
    means = [sum(entry.probability for entry in group.entries) / len(group.entries) for group in shown.clusters]
    assert means == sorted(means, reverse=True)


def test_chunks_do_a_rubrics_model_work_and_change_no_result(moodle, asked, monkeypatch, shared_engine):
    monkeypatch.setattr(outputs, "CHUNK", 600)
    set_rubric(moodle, HALVED)
    moodle.work()
    with moodle.tool.session() as db:
        assert db.scalar(select(func.count()).where(Chunk.read)) > 1
    reader = shared_engine.read_passages(nlp.Question(LOSS[0]), LOSS_ANSWERS)
    hints = reader.find(nlp.Criterion.item(HALVED)).guide.advise({}).hints
    for entry in entries(moodle).values():
        assert entry.probability == pytest.approx(hints[entry.wording].probability, abs=0.03)


def test_limited_staff_are_proposed_only_the_keys_words(moodle, asked):
    moodle.work()
    colleague(moodle, asked)
    limit(moodle, "t2", "s1")
    with at_work(moodle, user="t2") as (db, question, tutor):
        drafted = proposals.proposals(db, question, tutor)
    assert drafted and all(one.statement in LOSS[1] and not one.count for one in drafted)


def test_a_question_with_no_answers_gets_proposals_from_its_key(moodle):
    moodle.activity([LOSS])
    with at_work(moodle) as (db, question, _):
        proposals.ask(db, question)
    moodle.work()
    with at_work(moodle) as (db, question, teacher):
        assert len(proposals.proposals(db, question, teacher)) == 2


def test_every_reason_of_the_engine_can_be_translated():
    named_or_listed = re.compile(r'^(?:[A-Z_]+ = | +)"([A-Z][^"]*\.)"(?::|$)', re.MULTILINE)
    package = Path(nlp.__file__).parent
    modules = [package / "guide.py", package / "rubrics" / "guide.py", *package.glob("judging/*.py")]
    given = {reason for module in modules for reason in named_or_listed.findall(module.read_text("utf-8"))}
    assert given and given <= set(reasons.OF_THE_ENGINE)
