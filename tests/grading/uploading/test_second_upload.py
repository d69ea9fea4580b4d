"""What a second file does to the answers and grades that are there, and how that is undone."""

import pytest
from sqlalchemy import func, select, update

from lti_tool.db.activities import Activity
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import DecidedAnswer, Decision, Scope
from lti_tool.db.files import PARTICIPANT, Undealt, WorksheetRow
from lti_tool.db.releases import Delivery
from lti_tool.grading.intake import answers
from lti_tool.grading.marking import decisions
from lti_tool.grading.people.visibility import Viewer
from tests.files.samples import sample
from tests.support.uploading import counts, preview, table, take, undo_page, upload, work, worksheet
from tests.support.world import CAPITAL

ARCHIVE = sample("assign-all-submissions-plain-en.zip")
WORKSHEET = sample("assign-worksheet-plain-en.csv")


@pytest.fixture
def teacher(moodle):
    return moodle.activity([(CAPITAL[0], "", "2")])[1]


def pass_all(world, grader="t1"):
    with world.tool.session.begin() as db:
        author = Viewer(db.scalar(select(Person).filter_by(lms_id=grader)), limited=False)
        for question in db.scalar(select(Activity)).questions:
            ids = db.scalars(select(Answer.id).filter_by(question_id=question.id, current=True)).all()
            decisions.record(db, question, author, Scope.ANSWER, ids, question.marks[0])


def questions(world):
    with world.tool.session() as db:
        return [(question.prompt, question.key) for question in db.scalar(select(Activity)).questions]


def rows_in(world, *tables):
    with world.tool.session() as db:
        return [sorted(db.execute(select(own.__table__))) for own in tables]


def stand_ins(world):
    with world.tool.session() as db:
        return db.scalar(select(func.count()).filter(Person.role == PARTICIPANT))


def test_new_scores_and_keys_arrive_and_old_ones_undo_no_work(moodle, teacher):
    first = table("s1,Canberra,0,Sydney", "s2,Sydney,1,", "s3,Perth,0,")
    upload(moodle, teacher, first)
    page = preview(moodle, teacher, table("s1,Canberra,1,Canberra", "s2,Sydney,0,", "s3,Perth,0,", "s4,Hobart,,"))
    assert counts(page) == {"added": 1, "same": 3, "scored": 2, "regraded": 2}
    assert "Student 1, Student 2" in page.one(".count-regraded").get_text()
    assert "“Canberra”, in place of “Sydney”" in page.text
    take(teacher, page)
    assert [points for _, points in map(work(moodle).get, ("Student 1", "Student 2", "Student 3"))] == [2, 0, 0]
    assert questions(moodle) == [(CAPITAL[0], ["Canberra"])]

    pass_all(moodle)
    teacher.write_activity([(CAPITAL[0], "Canberra\nACT", "2", "1")])
    upload(moodle, teacher, table("s1,Canberra,1,Canberra", "s2,Sydney,0,"))
    assert work(moodle)["Student 2"] == ("Sydney", 2)
    assert questions(moodle) == [(CAPITAL[0], ["Canberra", "ACT"])]


def test_confirming_does_only_what_was_shown(moodle, teacher):
    upload(moodle, teacher, table("s1,Canberra,,", "s2,Sydney,,"))
    page = preview(moodle, teacher, table("s1,Perth,,", "s2,Sydney,,"))
    assert counts(page) == {"same": 1, "replaced": 1}
    moodle.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="teacher")
    moodle.launch("t2")
    pass_all(moodle, "t2")

    again = take(teacher, page)
    assert "confirm again" in again.error
    assert work(moodle)["Student 1"] == ("Canberra", 2)
    assert counts(again)["ungraded"] == 1
    assert "Teacher 2 gave “Correct” to 1" in again.text
    take(teacher, again)
    assert work(moodle)["Student 1"] == ("Perth", None)

    back = preview(moodle, teacher, table("s1,Canberra,,", "s2,Sydney,,"))
    assert counts(back) == {"same": 1, "restored": 1}
    take(teacher, back)
    assert work(moodle)["Student 1"] == ("Canberra", 2)


def test_a_moved_row_counts_once_and_a_partial_file_removes_nothing(moodle, teacher):
    upload(moodle, teacher, table("s1,Canberra,,", "s2,Sydney,,", "s3,Perth,,"))
    page = preview(moodle, teacher, table("s1,Canberra,,", "s2,Sydney,,", "s4,Perth,,"))
    assert "Student 3" in page.one(".count-removed").get_text()
    take(teacher, page)
    assert sorted(work(moodle)) == ["Student 1", "Student 2", "Student 4"]

    late = table("s5,Sydney,,")
    upload(moodle, teacher, late)
    assert len(work(moodle)) == 4
    asked = take(teacher, preview(moodle, teacher, late), **{"remove-0": "all"})
    assert counts(asked)["removed"] == 3
    take(teacher, asked)
    assert list(work(moodle)) == ["Student 5"]


def test_work_that_is_a_draft_again_is_removed(moodle, teacher):
    upload(moodle, teacher, worksheet("Canberra", "Sydney"))
    upload(moodle, teacher, worksheet("Canberra", None))
    assert list(work(moodle)) == ["Student 1"]


def test_a_worksheet_alone_leaves_the_archives_texts_and_their_grades(moodle, teacher):
    upload(moodle, teacher, ARCHIVE, WORKSHEET)
    pass_all(moodle)
    whole = work(moodle)
    page = preview(moodle, teacher, WORKSHEET)
    assert counts(page) == {"same": 6}
    take(teacher, page)
    assert work(moodle) == whole
    upload(moodle, teacher, WORKSHEET.replace(b"x2 > 3.84", b"x2 < 3.84"))
    assert [name for name, (_, points) in work(moodle).items() if points is None] == ["Student 3"]


def test_an_archive_completes_a_worksheets_texts_and_keeps_their_grades(moodle, teacher):
    upload(moodle, teacher, WORKSHEET)
    pass_all(moodle)
    upload(moodle, teacher, ARCHIVE, WORKSHEET)
    text, points = work(moodle)["Student 3"]
    assert "x²" in text
    assert points == 2
    with moodle.tool.session() as db:
        assert db.scalar(select(DecidedAnswer).join(Answer).where(Answer.text == text))


@pytest.mark.parametrize(
    "other",
    [
        worksheet("Canberra", "Sydney", "Lima", first_number=51),
        worksheet("Lima", "Quito", "Bogotá"),
        worksheet("Lima", "Quito", "Bogotá", first_number=51, domain=""),
    ],
    ids=["other numbers", "other answers", "blind"],
)
def test_another_assignments_worksheet_is_recognised(moodle, teacher, other):
    upload(moodle, teacher, worksheet("Canberra", "Sydney", "Perth"))
    pass_all(moodle)
    before = work(moodle), rows_in(moodle, WorksheetRow)
    page = preview(moodle, teacher, other)
    assert "another assignment" in page.one(".foreign").get_text()
    assert "another assignment" in take(teacher, page).error
    assert (work(moodle), rows_in(moodle, WorksheetRow)) == before

    assert take(teacher, page, **{"insist-0": "on"}).status == 200
    assert work(moodle) != before[0]
    take(teacher, undo_page(teacher))
    assert (work(moodle), rows_in(moodle, WorksheetRow)) == before
    assert stand_ins(moodle) == 0


def test_another_courses_worksheet_adds_no_strangers(moodle, teacher):
    page = preview(moodle, teacher, worksheet("Lima", "Quito", domain="elsewhere.org"))
    assert "Nobody in this file" in page.text
    teacher.post(page.url, question="1")
    assert (work(moodle), stand_ins(moodle)) == ({}, 0)


def test_a_roster_without_addresses_leaves_the_participant_numbers(moodle, teacher):
    page = preview(moodle, teacher, worksheet("Canberra", "Sydney"))
    with moodle.tool.session.begin() as db:
        db.execute(update(Person).values(email=""))
    assert "participant number only: 2" in teacher.get(page.url).text


def test_a_reworded_question_is_the_old_one(moodle, teacher):
    def file(prompt, *texts):
        return table(*(f"{prompt},s{n},{text}" for n, text in enumerate(texts, 1)), header="question,student,answer")

    upload(moodle, teacher, file(CAPITAL[0], "Canberra", "Sydney", "Perth", "Hobrat"))
    pass_all(moodle)
    other = preview(moodle, teacher, file("What is the capital of Austria?", "Vienna", "Graz", "Linz", "Wien"))
    assert "will not be taken unless" in other.text

    page = preview(moodle, teacher, file("Where does parliament sit?", "Canberra", "Sydney", "Perth", "Hobart"))
    assert "would count twice" in take(teacher, page, question="new").text
    take(teacher, page)
    assert questions(moodle) == [("Where does parliament sit?", [])]
    assert [work(moodle)[name] for name in ("Student 1", "Student 4")] == [("Canberra", 2), ("Hobart", None)]


def test_undoing_a_file_puts_everything_back(moodle, teacher):
    header = "question,student,answer,score,key"
    own = CAPITAL[0]
    upload(moodle, teacher, table(f"{own},s1,Canberra,1,Canberra", f"{own},s2,Sydney,0,", header=header))
    before = work(moodle), questions(moodle)
    second = table(f"{own},s1,Canberra,0,ACT", f"{own},s2,Perth,,", f"{own},s3,Hobart,,", "Why?,s1,So,,", header=header)
    upload(moodle, teacher, second, question=["1", "new"])
    pass_all(moodle)
    (logged,) = rows_in(moodle, Decision)

    page = undo_page(teacher)
    assert "The question is removed" in page.text
    assert "Student 2, Student 3" in page.one(".count-ungraded").get_text()
    assert take(teacher, page).status == take(teacher, page).status == 200
    assert (work(moodle), questions(moodle)) == before
    assert rows_in(moodle, Decision) == [logged]

    upload(moodle, teacher, table("Why?,s1,So,,", header=header), question="new")
    assert work(moodle, 2) == {"Student 1": ("So", 1)}


def test_undoing_the_names_of_a_blind_worksheet_and_a_random_deal(moodle, teacher):
    upload(moodle, teacher, worksheet("Canberra", "Sydney", domain=""))
    pass_all(moodle)
    blind = work(moodle), rows_in(moodle, WorksheetRow, Undealt)
    upload(moodle, teacher, worksheet("Canberra", "Perth"))
    assert work(moodle) == {"Student 1": ("Canberra", 2), "Student 2": ("Perth", None)}
    named = work(moodle)
    report = table(
        "s1@example.com,Finished,B?,b",
        f"s2@example.com,Finished,{CAPITAL[0]},Perth",
        header="Email address,State,Question 1,Response 1",
    )
    upload(moodle, teacher, report, question=["new", "1"])
    assert list(work(moodle)) == ["Student 2"]

    take(teacher, undo_page(teacher))
    assert work(moodle) == named
    take(teacher, undo_page(teacher))
    assert (work(moodle), rows_in(moodle, WorksheetRow, Undealt)) == blind


def test_answers_and_questions_are_removed_after_saying_what_goes(moodle):
    _, teacher = moodle.activity([("A?", "", "1"), ("B?", "", "1")])
    rows = ("A?,s1,a,1", "A?,s2,b,0", "B?,s1,c,1", "B?,s2,d,1")
    upload(moodle, teacher, table(*rows, header="question,student,answer,score"))
    teacher.release()
    moodle.work()
    kept = rows_in(moodle, Decision, DecidedAnswer, Delivery)

    listed = teacher.get(teacher.get("upload").one("a[href*='/answers/']")["href"])
    page = teacher.get(listed.one("#uploaded")["action"], person=listed.all("[name=person]")[1]["value"])
    assert counts(page) == {"removed": 1, "ungraded": 1}
    assert "Already released to 1" in page.text
    take(teacher, page)
    assert work(moodle) == {"Student 1": ("a", 1)}

    page = teacher.get(listed.one("a[href*=whole]")["href"])
    assert take(teacher, page).status == take(teacher, page).status == 200
    assert questions(moodle) == [("B?", [])]
    assert rows_in(moodle, Decision, DecidedAnswer, Delivery) == kept
    take(teacher, undo_page(teacher))
    assert questions(moodle) == [("A?", []), ("B?", [])]
    assert work(moodle) == {"Student 1": ("a", 1)}


def test_an_activity_is_from_a_file_until_that_is_undone(moodle):
    def from_a_file():
        with moodle.tool.session() as db:
            return answers.came_from_a_file(db, db.scalar(select(Activity)))

    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    assert not from_a_file()
    upload(moodle, teacher, table("s1,Sydney,,"))
    assert from_a_file()
    take(teacher, undo_page(teacher))
    assert not from_a_file()
    assert work(moodle) == {"Student 1": ("Canberra", None)}


def test_every_page_still_opens_after_a_released_question_is_removed(moodle):
    link, teacher = moodle.activity()
    upload(moodle, teacher, table("s1,Sydney,0,"))
    teacher.release()
    moodle.work()
    student = moodle.launch("s1", link)
    assert student.post("second-look/1", reason="Please").status == 200
    take(teacher, teacher.get("upload/remove/1", whole=1))
    moodle.work()
    paths = ("", "release", "deliveries", "second-looks", "export", "edit", "upload")
    assert {path: teacher.get(path).status for path in paths} == dict.fromkeys(paths, 200)
    assert student.get().status == 200
    assert teacher.states() == {"Student 1": "sent"}
