"""A file is written in pieces. Here each has two rows, and things happen between them."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person
from lti_tool.db.releases import Delivery
from lti_tool.db.takings import Taking
from lti_tool.grading.privacy import erasure
from lti_tool.grading.sources import takings
from tests.support.uploading import counts, preview, table, take, undo_page, upload, work

ROWS = [f"s{number},City {number},1," for number in range(1, 7)]
WHOLE = {f"Student {number}": (f"City {number}", 2) for number in range(1, 7)}


@pytest.fixture
def after_the_first_piece(monkeypatch):
    """Has something happen once, in the request that is writing, while that holds no lock."""
    monkeypatch.setattr(takings, "PIECE_ROWS", 2)
    write_piece = takings.Writer.piece

    def arrange(event):
        waiting = [lambda: None, event]

        def piece(writer, question=None):
            if waiting:
                waiting.pop(0)()
            return write_piece(writer, question)

        monkeypatch.setattr(takings.Writer, "piece", piece)

    return arrange


def count(world, rows):
    with world.tool.session() as db:
        return db.scalar(select(func.count()).select_from(rows))


def crash():
    raise MemoryError


def let_time_pass(world):
    with world.tool.session.begin() as db:
        db.execute(update(Taking).values(alive_at=now() - timedelta(minutes=1)))


def test_between_pieces_others_write_and_nothing_is_released_or_doubled(moodle, after_the_first_piece):
    _, teacher = moodle.activity()
    other = moodle.add_course("c2")
    link, _ = moodle.activity(course=other)
    page = preview(moodle, teacher, table(*ROWS))
    seen = {}

    def meanwhile():
        seen["written"] = len(work(moodle))
        seen["hand-in"] = moodle.launch("s1", link, other).answer("Canberra").status
        seen["second press"] = take(teacher, page).all("[data-busy]") != []
        seen["release"] = teacher.release().status

    after_the_first_piece(meanwhile)
    assert take(teacher, page).status == 200
    assert seen == {"written": 2, "hand-in": 200, "second press": True, "release": 400}
    assert "already been taken" in take(teacher, page).text
    assert (work(moodle), count(moodle, Answer), count(moodle, Delivery)) == (WHOLE, 7, 0)
    with moodle.tool.session() as db:
        assert not any(db.scalars(select(Answer.late)))


def test_a_crash_half_way_is_finished_without_doubling_the_question(moodle, after_the_first_piece):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, table(*ROWS))
    after_the_first_piece(crash)
    assert take(teacher, page, question="new", prompt="Where?", points="2").status == 500
    let_time_pass(moodle)
    assert "partly taken" in take(teacher, preview(moodle, teacher, table("s1,Perth,,")), question="1").error
    take(teacher, page, question="new", prompt="Where?", points="2")
    assert len(teacher.get("edit").all("[name=prompt]")) == 2

    rest = teacher.get(teacher.get("upload").one("#unfinished a.primary")["href"])
    assert counts(rest) == {"same": 2, "added": 4, "scored": 4}
    take(teacher, rest)
    assert (work(moodle, 2), count(moodle, Answer)) == (WHOLE, 6)
    take(teacher, undo_page(teacher))
    assert len(teacher.get("edit").all("[name=prompt]")) == 1


def test_a_grade_given_between_pieces_is_not_dropped_unseen(moodle, after_the_first_piece):
    _, teacher = moodle.activity()
    upload(moodle, teacher, table(*(f"s{number},Old {number},," for number in range(1, 7))))
    page = preview(moodle, teacher, table(*ROWS))
    after_the_first_piece(lambda: teacher.grade({"Old 6": "Incorrect"}))
    stopped = take(teacher, page)
    assert "changed meanwhile" in stopped.error
    assert work(moodle)["Student 6"] == ("Old 6", 0)
    assert "Student 6" in stopped.one(".count-regraded").get_text()

    teacher.post(teacher.get("upload").one("#unfinished form")["action"])
    assert teacher.release().status == 200
    assert count(moodle, Delivery) == 5


def test_an_undo_that_crashed_is_finished(moodle, after_the_first_piece):
    _, teacher = moodle.activity()
    upload(moodle, teacher, table(*ROWS))
    after_the_first_piece(crash)
    assert take(teacher, undo_page(teacher)).status == 500
    assert len(work(moodle)) == 4
    let_time_pass(moodle)
    assert "partly taken or undone" in teacher.release().error
    take(teacher, undo_page(teacher))
    assert work(moodle) == {}


def test_a_student_who_is_erased_between_pieces_does_not_come_back(moodle, after_the_first_piece):
    def erase():
        with moodle.tool.session.begin() as db:
            erasure.erase_people(db, db.scalar(select(Course)), Person.lms_id == "s3")

    _, teacher = moodle.activity()
    page = preview(moodle, teacher, table(*ROWS))
    after_the_first_piece(erase)
    assert "was erased" in take(teacher, page).error
    assert sorted(work(moodle)) == ["Student 1", "Student 2"]
