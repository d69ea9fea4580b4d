"""An audit's bound holds, its sample is blind and fresh, and automatic release goes no further than allowed."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom
from sqlalchemy import select, update

from benchmarks.audit import SCENARIOS, failures
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.courses import Person
from lti_tool.grading.marking import standing
from lti_tool.grading.suggesting import sampling
from tests.support.desk import fill
from tests.support.marking import colleague, column, limit
from tests.support.term import submit
from tests.support.world import CAPITAL


@settings(max_examples=40)
@given(st.integers(1, 3000), st.data(), st.sampled_from([0.05, 0.0125, 0.001]))
def test_the_bound_is_the_exact_hypergeometric_one(pool, data, risk):
    draws = data.draw(st.integers(1, min(pool, 150)))
    wrong = data.draw(st.integers(0, draws))
    most = sampling.most_wrong(sampling.Sample(pool, draws, wrong), risk)
    assert hypergeom.cdf(wrong, pool, wrong + most, draws) >= risk * 0.9999
    assert most == pool - draws or hypergeom.cdf(wrong, pool, wrong + most + 1, draws) <= risk * 1.0001


@pytest.mark.parametrize("sizes", [((30, 9), (20, 12)), ((400, 12), (900, 15))])
def test_over_every_possible_sample_the_three_bounds_hold_together(sizes):
    outcomes = list(product(*(range(draws + 1) for _, draws in sizes)))
    claims = [sampling.bounds(1, [sampling.Sample(*s, x) for s, x in zip(sizes, xs, strict=True)]) for xs in outcomes]
    worst = 0
    for truth in product(*(range(0, pool + 1, pool // 15) for pool, _ in sizes)):
        first, second = (hypergeom.pmf(range(n + 1), pool, k, n) for (pool, n), k in zip(sizes, truth, strict=True))
        missed = sum(
            first[x] * second[y]
            for (x, y), (each, together) in zip(outcomes, claims, strict=True)
            if truth[0] - x > each[0] or truth[1] - y > each[1] or sum(truth) - x - y > together
        )
        worst = max(worst, missed)
    assert 0.005 < worst <= sampling.risk(1)
    assert claims[0][1] < sum(claims[0][0])


def test_all_of_a_questions_audits_together_risk_five_percent_at_most():
    assert 0.0499 < sum(sampling.risk(number) for number in range(1, 2000)) < 0.05


def test_repeated_audits_mislead_under_five_percent_of_teachers_and_a_careless_bound_would_show(monkeypatch):
    assert failures(SCENARIOS[3], teachers=100, repeats=3) <= 5
    monkeypatch.setattr(sampling, "risk", lambda _: 0.9)
    assert failures(SCENARIOS[1], teachers=20, repeats=2) > 4


@pytest.fixture
def audited(moodle):
    """Sixty suggested passes and forty fails, each worded differently."""

    def make(questions=(CAPITAL,)):
        link, teacher = moodle.activity(questions, pipeline="passfail")
        fill(moodle, [f"Canberra {n}" for n in range(60)] + [f"Sydney {n}" for n in range(40)], first=10)
        moodle.work()
        with moodle.tool.session.begin() as db:
            for city, suggestion in (("Canberra", "pass"), ("Sydney", "fail")):
                db.execute(update(Answer).where(Answer.text.startswith(city)).values(suggestion=suggestion))
        return link, teacher, teacher.question()

    return make


def audit(teacher, url, judge=lambda text: "Correct" if "Canberra" in text else "Incorrect", effort="20"):
    page = teacher.post(f"{url}/audit", effort=effort)
    seen = []
    while page.all("#sampled"):
        seen.append(page.one("#asked blockquote").get_text())
        page = teacher.give(judge(seen[-1]), page, page.one("#answers"))
    return page, seen


def switch_on(teacher, url, page):
    form = {"audit": page.one("[name=audit]")["value"], "pass": "1", "fail": "2"}
    return teacher.post(f"{url}/audit/automatic?mode=audit", **form)


def test_the_sample_is_blind_and_leaves_out_what_the_model_learned_from(moodle, audited):
    _, teacher, url = audited()
    teacher.grade({"Canberra 0": "Correct"})
    fill(moodle, ["canberra 0"], first=200)
    with moodle.tool.session.begin() as db:
        db.execute(update(Answer).filter_by(suggestion=None).values(suggestion="pass"))
    teacher.post(f"{url}/audit", effort="20")
    with moodle.tool.session() as db:
        frozen = db.scalars(select(Answer.wording).join(AuditedAnswer)).all()
    assert len(frozen) == 99 and "canberra 0" not in frozen
    for mode in ("suggestions", "guided"):
        assert "suggestions are hidden" in teacher.get(url, mode=mode).text
    assert "Chance" not in teacher.get(url, q="Sydney").text
    assert "unfinished" in teacher.post(f"{url}/audit/acceptance", audit="1", **{"pass": "1"}).error
    assert "unfinished" in teacher.post(f"{url}/audit/automatic", audit="1", fail="2", **{"pass": "1"}).error
    teacher.post(f"{url}/audit/stop", audit="1")
    assert not teacher.get(url, mode="audit").all("#bound")


def test_false_passes_and_fails_are_apart_and_the_frozen_suggestions_are_the_ones_accepted(moodle, audited):
    _, teacher, url = audited()
    page, seen = audit(teacher, url, lambda _: "Incorrect")
    checked = sum("Canberra" in text for text in seen)
    passes, fails = ([cell.get_text() for cell in page.all(f"#finding-{band} td")] for band in ("pass", "fail"))
    assert passes == [str(checked), str(checked), str(60 - checked), f"{60 - checked} false passes"]
    assert fails[1] == "0" and 0 < int(fails[3].split()[0]) < int(fails[2])

    teacher.post(f"{url}/analysis", learn="")
    assert "passing mark" in teacher.post(f"{url}/audit/acceptance", audit="1", fail="1").error
    teacher.post(f"{url}/audit/acceptance", audit="1", fail="2")
    with moodle.tool.session() as db:
        ungraded = db.scalars(select(Answer.text).where(~standing.is_graded())).all()
    assert sorted(ungraded) == sorted({f"Canberra {n}" for n in range(60)} - set(seen))


def test_automatic_release_is_for_later_answers_only_and_lapses_with_the_key(moodle, audited):
    link, teacher, url = audited()
    page, _ = audit(teacher, url)
    moodle.launch("s1", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {}

    switch_on(teacher, url, page)
    moodle.launch("s2", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {"Student 2": "sent"}

    page, row = teacher.find("Sydney 1")
    teacher.post(f"{url}/key", target=row.input["value"])
    assert "Audit again first" in switch_on(teacher, url, teacher.get(url, mode="audit")).error
    teacher.post(f"{url}/key", remove="Sydney 1")
    moodle.launch("s3", link).answer("Canberra")
    moodle.work()
    assert teacher.states() == {"Student 2": "sent"}


@pytest.mark.parametrize("form", ["settings", "settings/1"])
def test_automatic_release_stays_off_when_a_threshold_is_changed_and_changed_back(audited, form):
    _, teacher, url = audited()
    page, _ = audit(teacher, url, effort="4")
    assert "Automatic release is on" in switch_on(teacher, url, page).text
    teacher.post(form, pass_above="90")
    teacher.post(form, pass_above="")
    assert "Automatic release is on" not in teacher.get(url, mode="audit").text


def test_automatic_release_never_sends_a_grade_that_a_teacher_gave_to_another_question(moodle, audited):
    link, teacher, url = audited([CAPITAL, ("Why?", "", "1")])
    switch_on(teacher, url, audit(teacher, url)[0])
    moodle.launch("s1", link).answer("Canberra", "Because")
    teacher.grade({"Because": "Incorrect"}, question=2)
    moodle.work()
    assert teacher.states() == {}
    assert "Student 1" in teacher.get("release").text


def test_accepting_the_passes_leaves_the_mark_chosen_for_the_fails(moodle, audited):
    _, teacher, url = audited()
    teacher.add_mark("Wrong city", "0.5")
    page, seen = audit(teacher, url, effort="4")
    button = page.one("#accept-pass")
    page = submit(teacher, button.find_parent("form"), button, fail="3")
    button = page.one("#accept-fail")
    submit(teacher, button.find_parent("form"), button)
    accepted = {mark_id for text, mark_id in column(moodle, "mark_id").items() if "Sydney" in text and text not in seen}
    assert accepted == {3}


@pytest.mark.parametrize("change", [{"limited": True}, {"role": None}, "engine"], ids=str)
def test_automatic_release_lapses_with_its_releasers_rights_or_the_engine(
    moodle, audited, shared_engine, monkeypatch, change
):
    _, teacher, url = audited()
    switch_on(teacher, url, audit(teacher, url, effort="4")[0])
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
        assert db.scalar(select(Audit.releaser_id)) is None


def test_limited_staff_can_neither_switch_automatic_release_off_nor_edit_its_marks(moodle, audited):
    link, teacher, url = audited()
    teacher.add_mark("Fine", "1.5")
    audit(teacher, url, effort="4")
    teacher.post(f"{url}/audit/automatic", audit="1", fail="2", **{"pass": "3"})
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
