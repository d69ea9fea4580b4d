"""Rule 4: a teacher's work survives."""

import random

from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import decisions
from lti_tool.grading.marking.undo_history import History
from lti_tool.grading.people.visibility import Viewer
from tests.support.marking import press


def grades(teacher):
    return {row.td.get_text(): row.select_one(".points").get_text() for row in teacher.get("release").all("tbody tr")}


def test_any_history_gives_the_narrowest_then_latest_standing_decision(moodle):
    link, _ = moodle.activity()
    moodle.answer(link, *"abcdef")
    chance = random.Random(7)
    with moodle.tool.session() as db:
        question = db.get(Question, 1)
        author = Viewer(db.get(Person, 1), limited=False)
        for number in range(4):
            question.whole.all_marks.append(Mark(name=f"m{number}", points=1))
        answer_ids, log = db.scalars(select(Answer.id)).all(), {}
        for _ in range(150):
            if log and chance.random() < 0.5:
                entry = log[decision_id := chance.choice(list(log))]
                entry["undone"] = chance.random() < 0.85
                History(db, question, author).reverse(str(decision_id), undone=entry["undone"])
            else:
                scope, mark = chance.choice(list(Scope)), chance.choice(question.marks)
                covered = chance.sample(answer_ids, chance.randint(1, 3))
                made = decisions.record(db, question, author, scope, covered, mark)
                log[made.id] = {"rank": (scope, made.id, mark.id), "covered": covered, "undone": False}
            for answer_id, mark_id in db.execute(select(Answer.id, Standing.mark_id).outerjoin(Standing)):
                standing = [e["rank"] for e in log.values() if answer_id in e["covered"] and not e["undone"]]
                assert mark_id == (max(standing)[2] if standing else None)


def test_one_students_mark_survives_a_later_group_mark_and_regrouping(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "canberra", "Canberra", "Sydney")
    moodle.work()
    _, row = teacher.find("Canberra")
    page = teacher.get(row.a["href"])
    (second,) = [answer for answer in page.all(".answer") if "Student 2" in answer.get_text()]
    page = teacher.give("Incorrect", page, second)
    teacher.give("Correct", page, page.one(".cluster"))
    teacher.grade({"Sydney": "Incorrect"})
    expected = {"Student 1": "2/2", "Student 2": "0/2", "Student 3": "2/2", "Student 4": "0/2"}
    assert grades(teacher) == expected
    teacher.post(f"{teacher.question()}/analysis", afresh="")
    moodle.work()
    assert grades(teacher) == expected


def test_undo_and_redo_walk_the_history(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney")
    teacher.add_mark("Half", "1")
    for mark in ("Correct", "Half", "Incorrect"):
        teacher.grade({"Sydney": mark})
    seen = []
    for name in ("undo", "undo", "undo", "redo", "redo", "undo"):
        press(teacher, name)
        seen.append(grades(teacher).get("Student 1"))
    assert seen == ["1/2", "2/2", None, "2/2", "1/2", "2/2"]
    teacher.grade({"Sydney": "Incorrect"})
    assert press(teacher, "undo").one("#redo")["value"] == "4"
    assert press(teacher, "redo").one("#redo").has_attr("disabled")


def test_a_late_answer_joins_its_group_ungraded_and_the_groups_stay_put(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "It is Canberra", "Sydney", "I don't know")
    moodle.work()
    page, _ = teacher.find("Canberra")
    teacher.give("Correct", page, page.one(".cluster"))
    with moodle.tool.session() as db:
        places = (
            select(Answer.id, Answer.cluster, Answer.subcluster, Standing.mark_id)
            .outerjoin(Standing)
            .order_by(Answer.id)
        )
        before = db.execute(places).all()
        moodle.launch("s5", link).answer("canberra")
        moodle.work()
        *earlier, late = db.execute(places).all()
    assert earlier == before
    assert (late.cluster, late.mark_id) == (before[0].cluster, None)


def test_a_wording_takes_its_mark_though_the_worker_grouped_it_meanwhile(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney", "Canberra", "sydney")
    ungrouped = teacher.find("Canberra")
    moodle.work()
    assert "Saved: “Correct” for 1 answer." in teacher.give("Correct", *ungrouped).text
    assert "Correct" in teacher.find("Canberra")[1].get_text()

    moodle.launch("s4", link).answer("Perth")
    ungrouped = teacher.find("Perth")
    moodle.launch("s5", link).answer("Perth")
    moodle.work()
    assert "changed since you saw them" in teacher.give("Incorrect", *ungrouped).error


def test_a_decision_never_covers_what_the_teacher_has_not_seen(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney")
    stale = teacher.find("Sydney")
    moodle.launch("s2", link).answer("Sydney")
    assert "changed since you saw them" in teacher.give("Correct", *stale).error

    moodle.course.enrol(id="t2", name="Teacher 2", email="t2@example.com", role="assistant")
    stale = teacher.find("Sydney")
    moodle.launch("t2", link).grade({"Sydney": "Incorrect"})
    assert "changed since you saw them" in teacher.give("Correct", *stale).error
    assert set(grades(teacher).values()) == {"0/2"}


def test_a_rewritten_answer_is_flagged_and_loses_its_grade_but_the_same_text_keeps_it(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "Canberra")
    teacher.grade({"Canberra": "Correct"})
    moodle.answer(link, "Canberra", "Sydney")
    assert grades(teacher) == {"Student 1": "2/2"}
    assert "Changed after grading" in teacher.find("Sydney")[1].get_text()


def test_editing_a_mark_regrades_all_who_have_it_and_a_given_mark_stays(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney", "Perth")
    teacher.grade({"Sydney": "Incorrect", "Perth": "Incorrect"})
    url, form = f"{teacher.question()}/marks", {"id": "2", "name": "Near", "feedback": "A city, at least."}
    refused = teacher.post(url, **form, points="3")
    assert "from 0 to 2" in refused.error
    assert refused.one("details[open] textarea").get_text() == "A city, at least."
    teacher.post(url, **form, points="0,5")
    assert grades(teacher) == {"Student 1": "0.5/2", "Student 2": "0.5/2"}
    assert "has been given" in teacher.post(url, id="2", delete="").error


def test_a_suggestion_is_no_grade_until_it_is_accepted(moodle):
    link, teacher = moodle.activity(pipeline="passfail")
    moodle.answer(link, "Canberra", "Sydney")
    moodle.work()
    assert grades(teacher) == {}
    page = teacher.get(teacher.question(), group="m1")
    teacher.give("Correct", page, page.one(".cluster"))
    assert grades(teacher) == {"Student 1": "2/2"}
