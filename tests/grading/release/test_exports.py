import io
import zipfile
from datetime import UTC, datetime, timedelta

from python_calamine import CalamineWorkbook
from sqlalchemy import select, update

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person, Reach
from tests.files.samples import CLASSIC, rows_of, sample, saved
from tests.support.uploading import preview, take
from tests.support.world import CAPITAL

HEADER = ["Identifier", "Email address", "Status", "Grade", "Maximum Grade", "Grade can be changed", "Online text"]


def worksheet(*rows, blind=False):
    """Each row is (text, Moodle's grade, whether that can be changed). Student n is participant 10 + n."""
    lines = [
        [f"Participant {10 + n}", "" if blind else f"s{n}@example.com", "Submitted", grade, "30.00", changeable, text]
        for n, (text, grade, changeable) in enumerate(rows, 1)
    ]
    return saved([HEADER, *lines])


def download(teacher, form, **fields):
    return teacher.post(teacher.get("export").one(form)["action"], **fields)


def results(teacher):
    data = download(teacher, "#results").reply.content
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]
    )


def test_the_worksheet_has_only_what_moodle_should_change(moodle):
    _, teacher = moodle.activity()
    rows = [
        ("Sydney", "", "Yes"),
        ("Canberra", "", "Yes"),
        ("Perth", "", "Yes"),
        ("Sydney", "7", "Yes"),
        ("Sydney", "", "No"),
    ]
    take(teacher, preview(moodle, teacher, worksheet(*rows)))
    assert "no grade to put" in download(teacher, ".worksheet").error
    teacher.grade({"Canberra": "Correct"})
    assert rows_of(download(teacher, ".worksheet").reply.content)[0] == ["Identifier", "Grade", "Last modified (grade)"]

    teacher.add_mark("Close", "0.5", '=x<y & "z"\nsì')
    teacher.grade({"Sydney": "Close"})
    header, *lines = rows_of(download(teacher, ".worksheet", language="it").reply.content)
    assert header == ["Identificativo", "Valutazione", "Ultima modifica (valutazione)", "Commenti"]
    assert sorted([who, grade, feedback] for who, grade, _, feedback in lines) == [
        ["Partecipante11", "7.50", "<p>=x&lt;y &amp; &quot;z&quot;<br>sì</p>"],
        ["Partecipante12", "30.00", ""],
    ]
    assert timedelta(0) < datetime.now(UTC) - datetime.fromisoformat(lines[0][2]) < timedelta(minutes=10)

    teacher.release()
    replacing = rows_of(download(teacher, ".worksheet", replace="on").reply.content)
    assert sorted(row[0] for row in replacing[1:]) == ["Participant 11", "Participant 12", "Participant 14"]


def test_blind_participants_are_graded_and_keep_their_grades_when_named(moodle):
    _, teacher = moodle.activity()
    rows = [("Canberra", "", "Yes"), ("Sydney", "", "Yes")]
    page = preview(moodle, teacher, worksheet(*rows, blind=True))
    assert "participant number only: 2" in page.text
    take(teacher, page)
    teacher.grade({"Canberra": "Correct"})
    release = teacher.get("release")
    assert "Participant 11" in release.one(".held").get_text()
    assert not release.all("tbody .points")
    take(teacher, preview(moodle, teacher, worksheet(*rows, blind=True)))
    assert [row[:3] for row in results(teacher)] == [["Participant 11", "", 2], ["Participant 12", "", ""]]
    assert [row[:2] for row in rows_of(download(teacher, ".worksheet").reply.content)[1:]] == [
        ["Participant 11", "30.00"]
    ]

    take(teacher, preview(moodle, teacher, worksheet(*rows)))
    assert [row[::2][:2] for row in results(teacher)] == [["Student 1", 2], ["Student 2", ""]]
    assert len(rows_of(download(teacher, ".worksheet").reply.content)) == 2


def test_a_scale_is_said_before_grading(moodle):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, sample("assign-worksheet-scale-en.csv"))
    assert "cannot go back as a worksheet" in page.text
    take(teacher, page)
    assert not teacher.get("export").all(".worksheet button")


def test_results_follow_the_release_the_reach_and_anonymity(moodle):
    _, teacher = moodle.activity([CAPITAL, ("Why?", "", "3")])
    why = "Why?,s1,=1+1\nWhy?,s2,<r>&</r>\n"
    table = "question,student,answer\n" + why + "".join(f"{CAPITAL[0]},s{n},Canberra\n" for n in (1, 2, 3))
    take(teacher, preview(moodle, teacher, table))
    teacher.grade({"Canberra": "Correct"})
    teacher.grade({"=1+1": "Incorrect", "<r>&</r>": "Correct"}, question=2)
    teacher.release()
    rows = results(teacher)
    assert rows[0][:7] == ["Student 1", "s1@example.com", 2, 5, "Canberra", "Correct", 2]
    assert rows[0][7:] == ["", "", "", "=1+1", "Incorrect", 0, "", "", ""]
    assert [(row[2], row[10].strip()) for row in rows[1:]] == [(5, "<r>&</r>"), ("", "")]

    take(teacher, preview(moodle, teacher, table.replace("=1+1", "rewritten")))
    assert [row[2] for row in results(teacher)] == ["", 5, ""]

    with moodle.tool.session.begin() as db:
        people = {person.lms_id: person for person in db.scalars(select(Person))}
        people["t1"].limited = True
        db.add(Reach(staff_id=people["t1"].id, student_id=people["s2"].id))
        db.execute(update(Activity).values(anonymous=True))
    assert [(row[0][0], *row[1:3]) for row in results(teacher)] == [("#", "", 5)]


def test_from_student_analysis_to_canvas_gradebook(canvas):
    _, teacher = canvas.activity()
    page = preview(canvas, teacher, CLASSIC)
    with canvas.tool.session.begin() as db:
        for number, name in ((1, "=Points Possible"), (2, "Bo")):
            db.execute(update(Person).filter_by(lms_id=f"s{number}").values(native_id=f"100{number}", name=name))
    page = teacher.get(page.url)
    own = page.all("[name=question] option")[2]["value"]
    take(teacher, page, question=[own, "", ""])
    teacher.grade({"x<y\nalways": "Correct"})
    assert rows_of(download(teacher, "#canvas", title="Quiz 3", out_of="7,5").reply.content) == [
        ["Student", "ID", "Section", "Quiz 3"],
        ["'=points possible [1001]", "1001", "", "7.50"],
    ]
    assert "Final Grade" in download(teacher, "#canvas", title="Final Grade 1", out_of="2").error
