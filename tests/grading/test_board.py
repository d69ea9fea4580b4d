"""Moves, searches, colleagues and limited staff on the grading page."""

import pytest
from sqlalchemy import insert, select, update

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person, Reach
from lti_tool.db.decisions import Decision
from lti_tool.db.examples import Example
from tests.support.desk import fill

CLASS = ["Canberra"] * 3 + ["It is Canberra", "Canberra, I think"] + ["Sydney"] * 3 + ["It is Sydney", "No idea"]


@pytest.fixture
def graded(moodle):
    link, teacher = moodle.activity()
    fill(moodle, CLASS)
    moodle.work()
    return link, teacher, teacher.question()


def column(world, name):
    with world.tool.session() as db:
        return dict(db.execute(select(Answer.text, getattr(Answer, name)).filter_by(current=True)).all())


def move(teacher, url, text, to):
    return teacher.post(f"{url}/moves", target=teacher.find(text)[1].input["value"], to=to)


@pytest.mark.parametrize("afresh", [False, True])
def test_an_analysis_that_ends_after_a_move_does_not_undo_it(moodle, graded, shared_engine, monkeypatch, afresh):
    _, teacher, url = graded
    fill(moodle, ["sydney!", "Perth"], first=20)
    if afresh:
        teacher.post(f"{url}/analysis", afresh="")
    analyse = shared_engine.analyse

    def slowly(*arguments, **options):
        monkeypatch.setattr(shared_engine, "analyse", analyse)
        assert move(teacher, url, "Sydney", "1").status == move(teacher, url, "It is Canberra", "new").status == 200
        return analyse(*arguments, **options)

    monkeypatch.setattr(shared_engine, "analyse", slowly)
    moodle.work()
    clusters = column(moodle, "cluster")
    assert clusters["Sydney"] == clusters["sydney!"] == clusters["Canberra"]
    assert [text for text in CLASS if clusters[text] == clusters["It is Canberra"]] == ["It is Canberra"]
    assert clusters["Perth"]

    teacher.post(f"{url}/analysis", afresh="")
    moodle.work()
    clusters = column(moodle, "cluster")
    assert clusters["Sydney"] != clusters["Canberra"]


def test_a_merge_changes_no_grade_and_a_late_twin_of_an_exception_is_left_for_the_teacher(moodle, graded):
    _, teacher, url = graded
    teacher.grade({"Sydney": "Incorrect"})
    page, _ = teacher.find("Sydney")
    before = column(moodle, "mark_id")
    page = teacher.post(f"{url}/moves", target=page.one(".cluster input")["value"], to="1")
    assert {"Sydney", "Canberra"} <= {row.get_text() for row in page.all(".wording .text")}
    assert column(moodle, "mark_id") == before

    fill(moodle, ["sydney"], first=20)
    moodle.work()
    page, _ = teacher.find("Canberra")
    teacher.give("Correct", page, page.one(".cluster"))
    marks = column(moodle, "mark_id")
    assert (marks["Canberra"], marks["Sydney"], marks["sydney"]) == (1, 2, None)
    with moodle.tool.session() as db:
        assert all(db.scalars(select(Decision.model_version)))


def test_a_search_ignores_case_and_accents_and_can_leave_words_out(moodle):
    _, teacher = moodle.activity()
    fill(moodle, ["Perché sì", "perche no", "-5", "5", "100%", "x ≠ y", "x = y"])

    def found(search):
        return {row.get_text() for row in teacher.get(teacher.question(), q=search).all(".wording .text")}

    assert found("PERCHE") == {"Perché sì", "perche no"}
    assert found("perché -no") == {"Perché sì"}
    assert [found(search) for search in ("-5", "%", "≠", "=", "zebra")] == [
        {"-5"},
        {"100%"},
        {"x ≠ y"},
        {"x = y"},
        set(),
    ]


def test_a_clash_changes_nothing_until_it_is_answered(moodle, graded):
    link, teacher, url = graded
    moodle.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="assistant")
    colleague = moodle.launch("t2", link)
    page, _ = colleague.find("Canberra")
    colleague.give("Incorrect", page, page.one(".cluster"))
    fill(moodle, ["CANBERRA"], first=20)
    moodle.work()

    page, _ = teacher.find("Canberra")
    clash = teacher.give("Correct", page, page.one(".cluster"))
    assert clash.status == 409 and "Teacher 2 gave “Incorrect”" in clash.text
    assert column(moodle, "mark_id")["CANBERRA"] is None
    form = {field["name"]: field["value"] for field in clash.all("#clash input")}
    for answer, expected in (("keep", (2, 1)), ("replace", (1, 1))):
        teacher.post(f"{url}/decisions", **form, clash=answer)
        marks = column(moodle, "mark_id")
        assert (marks["Canberra"], marks["CANBERRA"]) == expected

    edit = {"id": "1", "seen": page.one("[name=seen]")["value"], "name": "Right", "points": "2"}
    colleague.post(f"{colleague.question()}/marks", **edit, feedback="Theirs")
    refused = teacher.post(f"{url}/marks", **edit, feedback="Mine")
    assert "Theirs" in refused.error and refused.one("details[open] textarea").get_text() == "Mine"


def test_limited_staff_see_and_grade_only_their_own_students(moodle, graded):
    link, teacher, _ = graded
    teacher.grade({"Canberra": "Correct", "Sydney": "Incorrect"})
    moodle.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="assistant")
    tutor = moodle.launch("t2", link)
    with moodle.tool.session.begin() as db:
        ids = dict(db.execute(select(Person.lms_id, Person.id)).all())
        db.execute(update(Person).filter_by(lms_id="t2").values(limited=True))
        db.execute(insert(Reach).values(staff_id=ids["t2"], student_id=ids["s9"]))
    url = tutor.question()
    tutor.post(f"{url}/analysis", learn="")
    for place in ({}, {"mode": "suggestions"}, {"mode": "guided"}, {"mode": "audit"}, {"q": "e"}):
        page = tutor.get(url, **place)
        assert "0 of 1 graded" in page.text and "It is Sydney" in page.text
        assert "sydney" not in page.reply.text.replace("It is Sydney", "").lower()
    assert "outside your groups" in tutor.post(f"{url}/marks", id="1", name="x", points="0", feedback="").error


def test_last_terms_examples_teach_the_model_and_stay_out_of_the_groups(moodle):
    _, earlier = moodle.activity([("Where?", "", "1")])
    fill(moodle, ["In the mitochondria", "On the moon", "Purple elephants"])
    earlier.grade({"In the mitochondria": "Correct", "On the moon": "Incorrect", "Purple elephants": "Incorrect"})
    _, teacher = moodle.activity([("Where?", "", "1")])
    with moodle.tool.session.begin() as db:
        db.execute(insert(Example), [{"question_id": 2, "answer_id": number} for number in (1, 2, 3)])
    fill(moodle, ["mitochondria", "the moon"])
    moodle.work()
    chances = column(moodle, "p_pass")
    assert chances["mitochondria"] > 0.5 > chances["the moon"]
    page = teacher.get(teacher.question())
    assert "0 of 2 graded" in page.text and "elephants" not in page.text
    guided = teacher.get(teacher.question(), mode="guided")
    assert (guided.one("#guess").get_text() == "Correct") == ("mito" in guided.one("#asked").get_text())
