"""Staff who see part of the class change and learn nothing beyond it on the grading page."""

from tests.support.marking import column, edit_mark, limit, move, offered, press, two_graders


def test_she_sees_only_her_own_students_texts_and_counts(moodle):
    teacher, tutor = two_graders(moodle)
    teacher.grade({"Canberra": "Correct", "Sydney": "Incorrect"})
    limit(moodle, "t2", "s9")
    url = tutor.question()
    tutor.post(f"{url}/analysis", learn="")
    for place in ({}, {"mode": "suggestions"}, {"mode": "answers"}, {"mode": "audit"}, {"q": "sydney"}):
        page = tutor.get(url, **place)
        assert "0 of 1 graded" in page.text
        assert "It is Sydney" in page.text
        assert "Sydney" not in page.reply.text.replace("It is Sydney", "")
        assert "regrades" not in page.text
        assert not page.all("#estimate, #thresholds, #move, #accepted, [name=afresh]")


def test_she_changes_nothing_that_reaches_the_whole_class(moodle):
    teacher, tutor = two_graders(moodle)
    teacher.grade({"Canberra": "Correct"})
    limit(moodle, "t2", "s9")
    before = teacher.get(teacher.question()).text
    url = tutor.question()
    target = tutor.find("It is Sydney")[1].input["value"]
    attempts = [
        ("key", {"target": target}),
        ("key", {"remove": "Canberra"}),
        ("thresholds", {"fail_below": "1", "pass_above": "2"}),
        ("analysis", {"afresh": ""}),
        ("moves", {"target": target, "to": "new"}),
        ("marks", {"id": "1", "name": "x", "points": "0", "feedback": ""}),
        ("marks", {"id": "2", "delete": ""}),
    ]
    assert [tutor.post(f"{url}/{path}", **form).status for path, form in attempts] == [400] * len(attempts)
    assert teacher.get(teacher.question()).text == before

    tutor.add_mark("Hers", "1")
    tutor.grade({"It is Sydney": "Hers"})
    assert edit_mark(tutor, 3, points="0.5").status == 200


def test_her_earlier_steps_stay_once_they_reach_students_whom_she_no_longer_sees(moodle):
    _, tutor = two_graders(moodle)
    url = tutor.question()
    tutor.grade({"It is Sydney": "Incorrect", "Canberra": "Correct"})
    edit_mark(tutor, 1, points="1")
    move(tutor, url, "Sydney", "1")
    tutor.grade({"Sydney": "Incorrect"})
    press(tutor, "undo")
    before = column(moodle, "mark_id"), column(moodle, "cluster")
    limit(moodle, "t2", "s1", "s6", "s9")
    assert offered(tutor) == ("“Incorrect” for 1 answer", None)
    for form in ({"undo": "2"}, {"undo": "e1"}, {"undo": "e2"}, {"redo": "3"}):
        assert "do not see" in tutor.post(f"{url}/reversals", **form).error
    assert (column(moodle, "mark_id"), column(moodle, "cluster")) == before
    assert "for 1 answer." in tutor.get(url, did="2").text
