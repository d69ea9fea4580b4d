import jwt
import pytest
from sqlalchemy import select, update

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from tests.files.samples import canvas_page, sample
from tests.files.workbooks import archive
from tests.support.uploading import fields, preview, take, undo_page, work
from tests.support.visitor import CONTENT_ITEMS
from tests.support.world import CAPITAL


def test_rows_match_by_id_or_email_and_the_rest_are_listed(world):
    _, teacher = world.activity()
    world.course.enrol(id="twin", name="Twin", email="s4@example.com", role="student")
    rows = ["s1,Canberra", " S2@Example.com ,Sydney", "Student 3,Perth", "s4@example.com,Hobart", "t1,Darwin"]
    page = preview(world, teacher, "\n".join(["student,answer", *rows, "s5,Perth", "s5,Cairns", "s1,Canberra"]))
    assert [[cell.get_text() for cell in row.select("td")] for row in page.all("#unmatched tbody tr")] == [
        ["4", "Student 3", "Names are never matched. The row needs an email address or an LMS id."],
        ["5", "s4@example.com", "Several students have this address or id."],
        ["6", "t1", "Not a student of this course."],
        ["7", "s5", "This student has different rows for the same question."],
        ["8", "s5", "This student has different rows for the same question."],
    ]
    assert "No answers yet" in teacher.get().text
    assert sorted(text.get_text() for text in take(teacher, page).all(".wording .text")) == ["Canberra", "Sydney"]


def test_a_roster_of_several_pages_is_read_whole(canvas):
    _, teacher = canvas.activity(course=canvas.add_course("large", students=120))
    page = preview(canvas, teacher, "student,answer\n" + "".join(f"s{n},Perth\n" for n in range(1, 121)))
    assert "120 students matched" in page.text


def test_an_unknown_question_is_never_guessed(moodle):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, "question,student,answer\nWhat is 2+2?,s1,4")
    assert "Choose which question" in take(teacher, page).error


def test_scores_become_grades_and_a_second_upload_keeps_decisions(moodle):
    _, teacher = moodle.activity([(CAPITAL[0], "", "2")])
    table = "student;answer;score;key\ns1;Canberra;1;Canberra\ns2;Sydney;0,25;\ns3;Perth;;\ns4;Hobart;;\n"
    assert "Accepted: Canberra" in take(teacher, preview(moodle, teacher, table)).text
    teacher.grade({"Perth": "Incorrect", "Hobart": "Incorrect"})
    take(teacher, preview(moodle, teacher, table.replace("Hobart", "Darwin")))
    assert [cell.get_text() for cell in teacher.get("release").all("tbody .points")] == ["2/2", "0.5/2", "0/2"]
    assert "Changed after grading" in teacher.find("Darwin")[1].get_text()


def test_a_file_without_answers_names_the_cause(moodle):
    _, teacher = moodle.activity()
    assert "no column named “answer”" in teacher.upload("a,b\n1,2").error
    assert "“student” column" in teacher.upload("answer\nSydney").error


def test_an_overlong_answer_is_set_aside_and_the_rest_are_grouped(moodle):
    _, teacher = moodle.activity()
    take(teacher, preview(moodle, teacher, f"student,answer\ns1,{'word ' * 5000}\ns2,Sydney"))
    moodle.work()
    groups = [link["id"] for link in teacher.get(teacher.question(), mode="groups").all("#groups a")]
    assert groups == ["open-c1", "open-new"]


def test_a_teacher_starts_from_a_responses_report(moodle):
    adding = moodle.launch("t1")
    reply = adding.post(adding.get("upload").one("main form")["action"], title="Week 3").one("[name=JWT]")["value"]
    (item,) = jwt.decode(reply, options={"verify_signature": False})[CONTENT_ITEMS]
    link = moodle.course.add_link(item["title"], item["custom"], 100, item["lineItem"]["resourceId"])
    teacher = moodle.launch("t1", link)
    assert "HTML table" in teacher.get().text

    assert "drops text after" in preview(moodle, teacher, sample("quiz-responses-full-en.csv")).text
    page = preview(moodle, teacher, sample("quiz-responses-full-en.html"))
    assert not page.all(".notice.warn")
    assert "Students found: 6" in page.text
    assert [row.select("td")[2].get_text() for row in page.all("#unmatched tbody tr")] == [
        "A later attempt is taken.",
        "Not a student of this course.",
        "The attempt was not handed in.",
    ]
    refused = take(teacher, page, question=["", "", "new"], points=["1", "1", "many"])
    assert "“many” is not a number" in refused.error
    assert "Accepted: median" in take(teacher, refused, points=["1", "1", "2"]).text
    assert [box.get_text() for box in teacher.get("edit").all("[name=prompt]")] == [
        "Name the middle value of a sorted sample."
    ]
    teacher.grade({"x<y": "Correct"})
    teacher.release()
    moodle.work()
    assert teacher.states() == {"Student 5": "sent"}


def test_an_archive_needs_its_worksheet(moodle):
    _, teacher = moodle.activity()
    packed, worksheet = sample("assign-all-submissions-plain-en.zip"), sample("assign-worksheet-plain-it.csv")
    assert "together with the grading worksheet" in teacher.upload(packed).error
    assert "choose Responses" in teacher.upload(sample("quiz-grades-en.csv")).error
    assert "Choose one file" in teacher.post("upload").error
    page = preview(moodle, teacher, packed, worksheet)
    assert "6 students matched" in page.text
    take(teacher, page)
    assert "H₀ is true & x² > 3.84" in teacher.get(teacher.question(), mode="groups").text


def test_a_name_is_never_taken_for_an_id(moodle):
    _, teacher = moodle.activity()
    header = "Last name,Email address,State,Response 1\n"
    assert "names are never matched" in teacher.upload(header + "s1,,Finished,a").error
    assert "1 student matched" in preview(moodle, teacher, header + "s1,,Finished,a\nB,s2@example.com,Finished,b").text


def test_nothing_is_taken_before_the_roster_is_there(moodle):
    _, teacher = moodle.activity()
    waiting = teacher.upload(sample("assign-worksheet-plain-en.csv"))
    assert "has not arrived" in teacher.post(waiting.url, question="new", prompt="Why?", points="1").error


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (update(Activity).values(pulled=True), "come from the LMS"),
        (update(Person).values(limited=True), "see them all"),
    ],
    ids=["pulled", "limited"],
)
def test_who_may_not_upload(moodle, change, cause):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, "student,answer\ns1,Perth")
    with moodle.tool.session.begin() as db:
        db.execute(change)
    for refused in (
        teacher.get("upload"),
        teacher.upload("student,answer\ns1,a"),
        teacher.get(page.url),
        take(teacher, page),
    ):
        assert cause in refused.error
        assert "Perth" not in refused.text
    with moodle.tool.session() as db:
        assert db.scalar(select(Answer.id)) is None


def test_a_later_attempt_with_other_random_questions_replaces_the_earlier(moodle):
    _, teacher = moodle.activity([("A?", "", "1"), ("B?", "", "1")])
    report = "Email address,State,Started,Question 1,Response 1\n"
    report += "s1@example.com,Finished,1,A?,old\ns2@example.com,Finished,1,A?,a\n"
    take(teacher, preview(moodle, teacher, report))
    take(teacher, preview(moodle, teacher, report + "s1@example.com,Finished,2,B?,new\n"))
    with moodle.tool.session() as db:
        assert sorted(db.scalars(select(Answer.text).filter_by(current=True))) == ["a", "new"]
    teacher.grade({"a": "Incorrect"})
    teacher.grade({"new": "Correct"}, question=2)
    assert [cell.get_text() for cell in teacher.get("release").all("tbody .points")] == ["1/1", "0/1"]


def test_a_forms_columns_are_chosen_in_the_preview(moodle):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, "Email,Shift,Why?,How?\ns1@example.com,B,a,b\nS2@example.com,A,c,d\n")
    assert [heading.get_text() for heading in page.all("section h2")] == ["Shift", "Why?", "How?"]
    take(teacher, page, question=["", "", "new"])
    assert work(moodle, question=2) == {"Student 1": ("b", None), "Student 2": ("d", None)}
    assert "Names are never matched" in teacher.upload("ID,Name,Why?\n1,Student 1,a\n").error


def test_choice_questions_are_left_out_unless_chosen_and_never_pass_the_limit(moodle):
    _, teacher = moodle.activity()
    with moodle.tool.session.begin() as db:
        db.execute(update(Question).values(removed=True))

    def report(choices):
        header = "".join(f",Question {n},Response {n}" for n in range(choices + 1))
        row = "".join(f",Pick {n}: a; b,a" for n in range(choices))
        return f"Email address{header}\ns1@example.com{row},Why?,Because\n"

    page = preview(moodle, teacher, report(1))
    assert fields(page.one("main form"))["question"] == ["", "new"]
    assert page.all(".optional")
    page = preview(moodle, teacher, report(250))
    assert fields(page.one("main form"))["question"] == ["new"]
    assert "left out: 250" in page.text


def test_one_address_is_one_student_in_any_letter_case_and_nobodys_if_two_have_it(moodle):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, "Studente,Domanda,Risposta\ns1@example.com,A?,a\nS1@Example.com,B?,b\n")
    assert "Students found: 1" in page.text
    twins = "Last name,Email address,Response 1\nA,s1@example.com,a\nB,s1@example.com,b\nC,s2@example.com,c\n"
    reasons = [row.select("td")[2].get_text() for row in preview(moodle, teacher, twins).all("#unmatched tbody tr")]
    assert reasons == ["Several students have this address or id."] * 2


def test_canvass_archive_goes_by_canvas_id(canvas):
    _, teacher = canvas.activity()
    for user_id in ("701", "702"):
        canvas.course.enrol(id=user_id, name=f"Student {user_id}")
    packed = archive({"one_701_text.html": canvas_page("<p>Perth</p>"), "two_702_77_map.pdf": "%PDF"})
    take(teacher, preview(canvas, teacher, packed))
    assert work(canvas) == {"Student 701": ("Perth", None), "Student 702": ("[file: map.pdf]", None)}
    assert "anonymous" in teacher.upload(archive({"anon_a1B2c_text.html": canvas_page("a")})).error


def test_going_back_to_a_preview_says_what_became_of_the_file(moodle):
    _, teacher = moodle.activity()
    page = preview(moodle, teacher, "student,answer\ns1,Perth")
    take(teacher, page)
    assert "already been taken" in teacher.get(page.url).text
    take(teacher, undo_page(teacher))
    for again in (teacher.get(page.url), take(teacher, page)):
        assert "no longer waiting" in again.error
        assert again.all("input[type=file]")
