"""A student's text under tabs, a slow database, an edited question and a release."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

from sqlalchemy import select, update

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Person, Visit
from lti_tool.db.locks import lock
from lti_tool.grading.intake import hand_ins
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.grading.release import previews, releases
from tests.support.term import fields, give, submit
from tests.support.uploading import preview, take
from tests.support.world import CAPITAL

THREE = [CAPITAL, ("Why?", "", "1"), ("Since when?", "", "1")]


def form_of(student):
    return student.get().one("#answers")


def handed_in(world):
    with world.tool.session() as db:
        return db.scalars(select(Answer.text).filter_by(current=True).order_by(Answer.question_id, Answer.id)).all()


def boxes(student):
    return [box.get_text() for box in student.get().all("#answers textarea")]


def hold_first_hand_in(monkeypatch):
    """The next hand-in arrives, sets the first event, and gets to the database once the second is set."""
    arrived, go_on, real = Event(), Event(), hand_ins.hand_in

    def held(*arguments):
        if not arrived.is_set():
            arrived.set()
            go_on.wait(60)
        real(*arguments)

    monkeypatch.setattr(hand_ins, "hand_in", held)
    return arrived, go_on


def test_an_older_tab_hands_in_only_what_was_typed_in_it(moodle):
    student = moodle.launch("s1", moodle.activity(THREE)[0])
    student.post("draft", **{"answer-1": "Sydney"})
    older, newer = form_of(student), form_of(student)
    submit(student, newer, **{"answer-1": "Canberra", "answer-2": "A compromise"})
    student.post("draft", **{"answer-2": "A compromise between two cities"})
    submit(student, older, **{"answer-3": "1913"})
    assert handed_in(moodle) == ["Canberra", "A compromise", "1913"]
    assert boxes(student) == ["Canberra", "A compromise between two cities", "1913"]


def test_a_draft_is_handed_in_as_it_stands_and_an_answer_can_be_emptied(moodle):
    student = moodle.launch("s1", moodle.activity(THREE)[0])
    student.answer("Sydney", "Because", "1913")
    student.post("draft", **{"answer-1": "Canberra"})
    submit(student, form_of(student), **{"answer-2": ""})
    assert handed_in(moodle) == ["Canberra", "", "1913"]


def test_a_hand_in_that_waited_for_the_database_does_not_replace_a_later_one(moodle, monkeypatch):
    student = moodle.launch("s1", moodle.activity()[0])
    arrived, go_on = hold_first_hand_in(monkeypatch)
    with ThreadPoolExecutor() as pool:
        pool.submit(student.answer, "Sydney")
        assert arrived.wait(60)
        student.answer("Canberra")
        go_on.set()
    assert handed_in(moodle) == ["Canberra"]


def test_a_text_that_was_held_up_on_the_way_replaces_and_hides_no_later_one(moodle):
    student = moodle.launch("s1", moodle.activity()[0])
    shown_at = int(form_of(student)["data-now"])
    student.answer("Canberra")
    for path in ("draft", "answers"):
        student.post(path, **{"answer-1": "Sydney", "typed-1": shown_at})
        assert handed_in(moodle) == boxes(student) == ["Canberra"]


def test_a_hand_in_is_judged_by_when_it_arrived(moodle, monkeypatch):
    student = moodle.launch("s1", moodle.activity()[0])
    arrived, go_on = hold_first_hand_in(monkeypatch)
    with ThreadPoolExecutor() as pool:
        pool.submit(student.answer, "Canberra")
        assert arrived.wait(60)
        with moodle.tool.session.begin() as db:
            db.execute(update(Activity).values(closes_at=now()))
        go_on.set()
    early = round((now() - timedelta(hours=1)).timestamp() * 1000)
    assert "closed" in student.post("answers", **{"answer-1": "Perth", "typed-1": early}).error
    assert handed_in(moodle) == ["Canberra"]


def test_an_essay_for_a_question_that_was_replaced_is_kept_and_the_student_is_told(moodle):
    link, teacher = moodle.activity(THREE[:2])
    student = moodle.launch("s1", link)
    student.post("draft", **{"answer-2": "Half an essay"})
    form = form_of(student)
    assert teacher.write_activity([(*CAPITAL, "1"), ("How?", "", "1")]).status == 200
    assert "Half an essay" in student.get().one(".unsent").get_text()
    assert student.post("draft", **fields(form) | {"answer-2": "Most of an essay"}).status == 409
    assert "Most of an essay" in student.get().one(".unsent").get_text()

    page = submit(student, form, **{"answer-1": "Canberra", "answer-2": "A whole essay"})
    assert "changed the questions" in page.one("#outdated").get_text()
    assert "A whole essay" in page.one(".unsent").get_text()
    assert "1 of 2" in page.one("#receipt").get_text()
    assert handed_in(moodle) == ["Canberra"]


def test_a_rewrite_that_meets_a_release_is_refused_and_kept(moodle, monkeypatch):
    link, _ = moodle.activity()
    student = moodle.launch("s1", link)
    student.answer("Canberra")
    give(moodle, "Canberra", "Correct")
    waiting = Event()
    monkeypatch.setattr(hand_ins, "lock", lambda db, row: (waiting.set(), lock(db, row)))
    with ThreadPoolExecutor() as pool, moodle.tool.session.begin() as db:
        activity = db.get_one(Activity, 1)
        teacher = viewer_of(db, db.scalars(select(Person).filter_by(lms_id="t1")).one(), activity)
        releases.release(db, activity, teacher, previews.preview(db, activity, teacher).seal)
        rewrite = pool.submit(student.post, "answers", **{"answer-1": "Sydney"})
        assert waiting.wait(60)
    assert "have been graded" in rewrite.result().error
    assert "Sydney" in student.get().one(".unsent").get_text()
    assert handed_in(moodle) == ["Canberra"]


def test_an_activity_made_from_a_file_takes_no_typed_answers_and_shows_no_questions(moodle):
    link, teacher = moodle.activity()
    take(teacher, preview(moodle, teacher, "student,answer\ns1,Sydney"))
    for user in ("s1", "s2"):
        student = moodle.launch(user, link)
        assert CAPITAL[0] not in student.get().text
        assert "cannot write any here" in student.post("answers", **{"answer-1": "Canberra"}).error
    assert handed_in(moodle) == ["Sydney"]


def test_one_uploaded_answer_does_not_shut_out_a_class_that_answers_in_the_tool(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    take(teacher, preview(moodle, teacher, "student,answer\ns2,Sydney"))
    assert moodle.launch("s2", link).post("answers", **{"answer-1": "Canberra"}).status == 400
    assert moodle.launch("s3", link).answer("Perth").status == 200
    assert handed_in(moodle) == ["Canberra", "Sydney", "Perth"]


def test_a_teachers_text_is_given_back_too_when_her_page_has_expired(moodle):
    _, teacher = moodle.activity()
    form = teacher.get("edit").one("main form")
    with moodle.tool.session.begin() as db:
        db.execute(update(Visit).values(expires_at=now()))
    page = submit(teacher, form, prompt="A long new question")
    assert [box.get_text() for box in page.all("#unsent textarea")] == ["A long new question", "Canberra"]
