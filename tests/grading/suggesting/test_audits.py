"""An audit's bound holds, its sample is blind and fresh, and automatic release goes no further than allowed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sqlalchemy import select, update

from benchmarks.audit import SCENARIOS, failures
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.courses import Person
from lti_tool.grading.suggesting import sampling
from lti_tool.grading.suggesting.next_step import Kind, next_step
from tests.support.desk import fill
from tests.support.marking import colleague, column, limit, press, words
from tests.support.suggesting import at_work, audit, by_city, dictate, entries, push, set_rubric
from tests.support.world import CAPITAL


@settings(max_examples=40)
@given(st.integers(1, 3000), st.data(), st.sampled_from([0.05, 0.0125, 0.001]))
def test_the_bound_is_the_exact_hypergeometric_one(pool, data, risk):
    draws = data.draw(st.integers(1, min(pool, 150)))
    wrong = data.draw(st.integers(0, draws))
    most = sampling.most_wrong(sampling.Sample(pool, draws, wrong), risk)
    assert hypergeom.cdf(wrong, pool, wrong + most, draws) >= risk * 0.9999
    assert most == pool - draws or hypergeom.cdf(wrong, pool, wrong + most + 1, draws) <= risk * 1.0001


@pytest.mark.parametrize(("pool", "draws"), [(30, 9), (120, 20), (900, 40)])
def test_over_every_possible_sample_the_bound_holds(pool, draws):
    claims = [sampling.bound(1, [sampling.Sample(pool, draws, found)]) for found in range(draws + 1)]
    worst = 0
    for truth in range(0, pool + 1, pool // 30):
        chances = hypergeom.pmf(range(draws + 1), pool, truth, draws)
        worst = max(worst, sum(chances[found] for found, most in enumerate(claims) if truth - found > most))
    assert 0.005 < worst <= sampling.risk(1)


def test_all_of_a_questions_audits_together_risk_five_percent_at_most():
    assert 0.0499 < sum(sampling.risk(number) for number in range(1, 2000)) < 0.05


def test_repeated_audits_mislead_under_five_percent_of_teachers_and_a_careless_bound_would_show(monkeypatch):
    assert failures(SCENARIOS[5], teachers=40, repeats=2) <= 3
    monkeypatch.setattr(sampling, "risk", lambda _: 0.9)
    assert failures(SCENARIOS[1], teachers=20, repeats=2) > 4


@pytest.fixture
def audited(moodle, monkeypatch):
    """Thirty answers that are suggested as Correct and twenty as Incorrect, each worded differently."""

    def make(questions=(CAPITAL,)):
        link, teacher = moodle.activity(questions, pipeline="passfail")
        fill(moodle, [f"Canberra {n}" for n in range(30)] + [f"Sydney {n}" for n in range(20)], first=10)
        moodle.work()
        dictate(moodle, monkeypatch, by_city)
        return link, teacher, teacher.question()

    return make


def switch_on(teacher, url):
    return teacher.post(f"{url}/audit/automatic?mode=audit", audit="1")


def step(world):
    with at_work(world) as (db, question, teacher):
        return next_step(db, question, teacher)


def test_the_sample_is_blind_and_leaves_out_what_the_model_learned_from(moodle, audited):
    _, teacher, url = audited()
    teacher.grade({"Canberra 0": "Correct"})
    fill(moodle, ["canberra 0"], first=200)
    moodle.work()
    teacher.post(f"{url}/audit", effort="20")
    with moodle.tool.session() as db:
        frozen = db.scalars(select(Answer.wording).join(AuditedAnswer)).all()
    assert len(frozen) == 49 and "canberra 0" not in frozen
    assert "suggestions are hidden" in teacher.get(url, mode="suggestions").text
    assert "Chance" not in teacher.get(url, q="Sydney").text
    assert "unfinished" in teacher.post(f"{url}/audit/acceptance", audit="1").error
    assert "unfinished" in switch_on(teacher, url).error
    teacher.post(f"{url}/audit/stop", audit="1")
    assert not teacher.get(url, mode="audit").all("#bound")


def test_partial_credit_is_a_disagreement_and_too_many_lead_back_to_doubts(moodle, audited):
    _, teacher, url = audited()
    teacher.add_mark("Nearly", "1.5")
    page, seen = audit(teacher, lambda text: "Nearly" if "Canberra" in text else "Incorrect")
    changed = sum("Canberra" in text for text in seen)
    assert len(seen) == 20 and f"checked 20 of the suggested marks at random and changed {changed}," in page.text
    assert page.all("#to-doubts") and not page.all("#accept, #automatic")
    assert "too many wrong" in teacher.post(f"{url}/audit/acceptance", audit="1").error
    doubts = [entry for entry in entries(moodle).values() if not entry.sure]
    assert len(doubts) >= 5 and all("too many wrong" in entry.reason for entry in doubts)
    assert step(moodle).kind == Kind.DOUBTS


def test_accepting_shows_the_counts_takes_only_what_is_still_sure_and_is_one_step(moodle, audited, monkeypatch):
    _, teacher, url = audited()
    page, seen = audit(teacher)
    most = sampling.bound(1, [sampling.Sample(50, 20)])
    assert words(page.one("#bound")).endswith(f"at most {most} of the 30 I did not check can be wrong.")

    left = sorted({f"Canberra {n}" for n in range(30)} - set(seen))
    since = {left[0].lower(): None, left[1].lower(): 1}
    dictate(moodle, monkeypatch, lambda wording, criterion: since.get(wording, by_city(wording, criterion)))
    refused = push(teacher, page, "#accept")
    assert "none was accepted" in refused.error
    page = teacher.get(url, mode="audit")
    assert [int(page.one(f"#gets-{mark}").get_text()) for mark in (1, 2)] == [len(left) - 2, 30 - len(left)]
    push(teacher, page, "#accept")
    assert push(teacher, page, "#accept").status == 200
    assert sorted(text for text, mark in column(moodle, "mark_id").items() if mark is None) == left[:2]
    press(teacher, "undo")
    assert sum(mark is None for mark in column(moodle, "mark_id").values()) == 30


def test_the_sentence_counts_cards_and_no_audit_is_offered_that_saves_little(moodle, monkeypatch):
    _, teacher = moodle.activity(pipeline="passfail")
    fill(moodle, [f"Canberra {n % 23}" for n in range(46)])
    moodle.work()
    dictate(moodle, monkeypatch, by_city)
    assert not teacher.get(teacher.question(), mode="audit").all("[name=effort]")
    assert "too few" in teacher.post(f"{teacher.question()}/audit", effort="20").error
    page, seen = audit(teacher, effort="6")
    assert f"checked {len(seen)} of" in page.text and f"the {46 - 2 * len(seen)} I did not" in page.text


def test_an_audit_of_a_rubric_goes_item_by_item_and_is_void_once_one_is_reworded(moodle, audited, monkeypatch):
    _, teacher, url = audited()
    set_rubric(moodle, "It is Canberra", "It is a city")
    moodle.work()
    dictate(moodle, monkeypatch, lambda *_: 1)
    page, _ = audit(teacher, lambda _: "Has it")
    with moodle.tool.session() as db:
        asked = select(AuditedAnswer.criterion_id).where(AuditedAnswer.turn.is_not(None))
        order = db.scalars(asked.order_by(AuditedAnswer.turn)).all()
    assert order == sorted(order) and len(order) == 20
    assert sum(int(cell.get_text()) for cell in page.all("#ticks td")) == 80

    set_rubric(moodle, "It is Canberra", "It is a town")
    moodle.work()
    assert "unfinished" in push(teacher, page, "#accept").error
    assert "no longer counts" in teacher.get(url, mode="audit").text


def test_automatic_release_is_for_later_answers_only_and_says_when_it_lapses_with_the_key(moodle, audited):
    link, teacher, url = audited()
    audit(teacher)
    moodle.launch("s1", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {}

    assert [words(mark) for mark in switch_on(teacher, url).all("#released-marks .chip")] == ["Correct", "Incorrect"]
    moodle.launch("s2", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {"Student 2": "sent"}

    _, row = teacher.find("Sydney 1")
    assert "has switched off" in teacher.post(f"{url}/key", target=row.input["value"]).text
    assert "have changed since the audit" in switch_on(teacher, url).error
    page = teacher.post(f"{url}/key", remove="Sydney 1")
    moodle.launch("s3", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {"Student 2": "sent"}
    assert "has switched off" not in push(teacher, page, "#noted").text


def test_automatic_release_waits_for_a_teacher_unless_every_item_is_sure(moodle, audited, monkeypatch):
    link, teacher, url = audited()
    set_rubric(moodle, "It is Canberra", "It is a city")
    moodle.work()
    dictate(moodle, monkeypatch, lambda wording, item: None if wording == "perth" and item.position else 1)
    audit(teacher, lambda _: "Has it", effort="30")
    switch_on(teacher, url)
    moodle.launch("s1", link).answer("Canberra")
    moodle.launch("s2", link).answer("Perth")
    moodle.work()
    assert teacher.states() == {"Student 1": "sent"}
    assert entries(moodle)["Perth"].mark_id is None


@pytest.mark.parametrize("form", ["settings", "settings/1"])
def test_automatic_release_stays_off_when_a_threshold_is_changed_and_changed_back(audited, form):
    _, teacher, url = audited()
    audit(teacher, effort="4")
    assert "Automatic release is on" in switch_on(teacher, url).text
    teacher.post(form, pass_above="90")
    teacher.post(form, pass_above="")
    assert "Automatic release is on" not in teacher.get(url, mode="audit").text


def test_automatic_release_never_sends_a_grade_that_a_teacher_gave_to_another_question(moodle, audited):
    link, teacher, url = audited([CAPITAL, ("Why?", "", "1")])
    audit(teacher)
    switch_on(teacher, url)
    moodle.launch("s1", link).answer("Canberra", "Because")
    teacher.grade({"Because": "Incorrect"}, question=2)
    moodle.work()
    assert teacher.states() == {}
    assert "Student 1" in teacher.get("release").text


@pytest.mark.parametrize("change", [{"limited": True}, {"role": None}, "engine"], ids=str)
def test_automatic_release_lapses_with_its_releasers_rights_or_the_engine(
    moodle, audited, shared_engine, monkeypatch, change
):
    _, teacher, url = audited()
    audit(teacher, effort="4")
    switch_on(teacher, url)
    if change == "engine":
        monkeypatch.setattr(shared_engine, "model_version", "upgraded")
    else:
        with moodle.tool.session.begin() as db:
            db.execute(update(Person).filter_by(lms_id="t1").values(change))
    fill(moodle, ["Canberra"], first=10_000)
    # She shares a section with the student, so only the rule can hold this answer back.
    with moodle.tool.session.begin() as db:
        db.execute(update(Person).values(sections=",1,"))
    moodle.work()
    assert column(moodle, "mark_id")["Canberra"] is None
    with moodle.tool.session() as db:
        releaser_id, lapse = db.execute(select(Audit.releaser_id, Audit.lapse)).one()
    assert releaser_id is None and ("models" if change == "engine" else "whole class") in lapse


def test_limited_staff_can_neither_switch_automatic_release_off_nor_edit_its_marks(moodle, audited, monkeypatch):
    link, teacher, url = audited()
    teacher.add_mark("Fine", "1.5")
    dictate(moodle, monkeypatch, lambda *_: 2)
    audit(teacher, lambda _: "Fine", effort="4")
    switch_on(teacher, url)
    tutor = colleague(moodle, link)
    limit(moodle, "t2", "s10")
    assert "whole class" in tutor.post(f"{tutor.question()}/audit/automatic", off="").error
    assert "outside" in tutor.post(f"{tutor.question()}/marks", id="3", name="Fine", points="2", feedback="").error
    assert "Automatic release is on" in teacher.get(url, mode="audit").text


def test_staff_who_see_part_of_the_class_cannot_audit_it(moodle, audited):
    _, teacher, url = audited()
    with moodle.tool.session.begin() as db:
        db.execute(update(Person).filter_by(lms_id="t1").values(limited=True))
    assert "only part" in teacher.post(f"{url}/audit", effort="20").error
