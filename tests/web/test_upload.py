from tests.support.world import CAPITAL


def preview(world, teacher, text):
    url = teacher.upload(text).url
    world.work()
    return teacher.get(url)


def take(teacher, page):
    chosen = [(box.select_one("[selected]") or box.option)["value"] for box in page.all("[name=question]")]
    return teacher.post(page.url, question=chosen)


def test_rows_match_by_id_or_email_and_the_rest_are_listed(world):
    _, teacher = world.activity()
    world.course.enrol(id="twin", name="Twin", email="s4@example.com", role="student")
    rows = ["s1,Canberra", " S2@Example.com ,Sydney", "Student 3,Perth", "s4@example.com,Hobart", "t1,Darwin"]
    page = preview(world, teacher, "\n".join(["student,answer", *rows, "s5,Perth", "s5,Cairns", "s1,Canberra"]))
    assert [[cell.get_text() for cell in row.select("td")] for row in page.all("#unmatched tbody tr")] == [
        ["4", "Student 3", "Not a student of this course."],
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
    take(teacher, preview(moodle, teacher, table.replace("Perth;", "Perth;1").replace("Hobart", "Darwin")))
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
    groups = [link["id"] for link in teacher.get(teacher.question()).all("#groups a")]
    assert groups == ["open-c1", "open-new"]
