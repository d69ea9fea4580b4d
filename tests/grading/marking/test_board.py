"""Moves, searches, colleagues and limited staff on the grading page."""

import pytest
from sqlalchemy import insert, select

from lti_tool.db.decisions import Decision
from lti_tool.db.examples import Example
from tests.support.desk import fill
from tests.support.marking import CLASS, column, confirm, move
from tests.support.suggesting import entries


@pytest.fixture
def graded(moodle):
    link, teacher = moodle.activity()
    fill(moodle, CLASS)
    moodle.work()
    return link, teacher, teacher.question()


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

    confirm(teacher, teacher.post(f"{url}/analysis", afresh=""))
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


SEARCHED = [
    "Perché sì",
    "perche no",
    "-5",
    "5",
    "4,5",
    "100%",
    "x ≠ y",
    "x=y",
    "la media",
    "La mediana",
    "media, non la mediana",
    "C",
    "C++",
]


def test_a_search_finds_whole_words_and_phrases_whatever_the_case_and_accents(moodle):
    _, teacher = moodle.activity()
    fill(moodle, SEARCHED)
    url = teacher.question()
    expected = {
        "PERCHE": {"Perché sì", "perche no"},
        "perché -no": {"Perché sì"},
        "media": {"la media", "media, non la mediana"},
        "media -mediana": {"la media"},
        "la media": {"la media", "media, non la mediana"},
        '"la  media"': {"la media"},
        "“la media": {"la media"},
        "mediana -«non la»": {"La mediana"},
        "-5": {"-5"},
        "5": {"5"},
        "%": {"100%"},
        "≠": {"x ≠ y"},
        "=": {"x=y"},
        "c": {"C"},
        "c++": {"C++"},
        "medi": set(),
        '""': set(),
    }
    found = {
        search: {row.get_text() for row in teacher.get(url, q=search).all(".wording .text")} for search in expected
    }
    assert found == expected


def test_no_bulk_mark_covers_an_answer_with_a_picture(moodle):
    _, teacher = moodle.activity()
    fill(moodle, ["Canberra", "Canberra [img: image.png]", "Canberra [img: image.png]"])
    moodle.work()
    url = teacher.question()
    for place in ({"group": "c1"}, {"mode": "suggestions", "group": "m1"}, {"q": "canberra"}):
        page = teacher.get(url, **place)
        assert teacher.give("Correct", page, page.one(".cluster")).status == 200
    assert "1 of 3 graded" in teacher.get(url).text
    assert "has a picture" in teacher.get(url, skip="groups").one("#answers").get_text()

    page = teacher.get(url, group="new")
    row, _ = page.all(".wording:has(a.attached)")
    assert "picture" in teacher.post(f"{url}/key", target=row.input["value"]).error
    assert "2 of 3 graded" in teacher.give("Incorrect", page, row).text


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


def test_last_terms_examples_teach_the_model_and_stay_out_of_the_groups(moodle):
    _, earlier = moodle.activity([("Where?", "", "1")])
    fill(moodle, ["In the mitochondria", "On the moon", "Purple elephants"])
    earlier.grade({"In the mitochondria": "Correct", "On the moon": "Incorrect", "Purple elephants": "Incorrect"})
    _, teacher = moodle.activity([("Where?", "", "1")])
    with moodle.tool.session.begin() as db:
        db.execute(insert(Example), [{"question_id": 2, "answer_id": number} for number in (1, 2, 3)])
    fill(moodle, ["mitochondria", "the moon"])
    moodle.work()
    chances = {text: entry.probability for text, entry in entries(moodle, question_id=2).items()}
    assert chances["mitochondria"] > 0.5 > chances["the moon"]
    page = teacher.get(teacher.question())
    assert "0 of 2 graded" in page.text and "elephants" not in page.text
    assert (page.one("#guess strong").get_text() == "Correct") == ("mito" in page.one("#asked").get_text())
