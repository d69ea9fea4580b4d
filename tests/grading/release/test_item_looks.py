"""What a student sees of a rubric, and second looks at one item, also on pulled work."""

from lti_tool.db.activities import Question
from lti_tool.db.suggestions import Suggestion
from lti_tool.grading.marking import suggested
from tests.grading.release.test_second_looks import press
from tests.support.marking import words
from tests.support.rubric_class import ITEMS, POOR, remark, reword, set_rubric, tick, ticked_class
from tests.support.term import release, submit
from tests.support.world import follow


def find_passages(world, answer_id, passages):
    """Stands for the engine's reading: each item's probability, and its words in `POOR`."""
    with world.tool.session.begin() as db:
        for criterion, (probability, text) in zip(db.get_one(Question, 1).criteria, passages, strict=True):
            span = {"start": POOR.index(text), "end": POOR.index(text) + len(text), "probability": probability}
            cell = {"answer_id": answer_id, "criterion_id": criterion.id}
            db.merge(Suggestion(**cell, **span, statements=suggested.statements(criterion)))


def ask(student, statement, reason="I did say so."):
    form = student.get().one("form[action*=second-look]")
    (choice,) = [label.input for label in form.select(".choice") if words(label) == statement]
    return submit(student, form, choice, reason=reason)


def test_a_student_sees_the_released_items_beside_her_highlighted_answer_and_no_later_change(moodle):
    link, teacher = ticked_class(moodle)
    student = moodle.launch("s2", link)
    assert "window" not in student.get().text
    remark(moodle, 2, "", "Come and see me.")
    release(moodle, teacher)
    find_passages(moodle, 2, [(0.9, "It sends the packet again"), (0.8, "Then"), (0.9, "closes the connection")])
    page = student.get()
    assert [words(mark) for mark in page.all("mark")] == ["1It sends the packet again", "2closes the connection"]
    told = [words(line) for line in page.all(".verdict")]
    assert told == [
        "Made 1The packet is sent again 1/1",
        "Missing The window is halved 0/2 See the lecture on congestion.",
        "Mistake 2The connection is closed -0.5",
    ]

    tick(moodle, POOR, "nyn")
    reword(moodle, 1, "A secret")
    later = student.get()
    assert [words(line) for line in later.all(".verdict")] == told
    assert "secret" not in later.reply.text
    assert words(later.one(".comment")) == "Come and see me."


def test_a_second_look_settles_one_item_for_all_who_wrote_the_same(moodle):
    link, teacher = ticked_class(moodle)
    release(moodle, teacher)
    student, twin = moodle.launch("s2", link), moodle.launch("s3", link)
    assert [words(label) for label in student.get().all(".choice")] == [ITEMS[1].statement, ITEMS[2].statement]
    assert "Choose what" in student.post("second-look/1", reason="Everything").error
    ask(student, "The connection is closed")
    ask(twin, "The connection is closed")
    ask(twin, "The window is halved")

    page = teacher.get("second-looks")
    assert [words(button) for button in page.all("#look-1 [name=mark]")] == ["Lacks it (Points: 0)"]
    other_item = page.one("#look-3 [name=mark]")
    assert submit(teacher, page.one("#look-1 form"), other_item).status == 400
    agreed = [press(teacher, page, "#look-1 [name=mark]") for _ in range(2)]
    extended = [press(teacher, agreed[1], ".offer button") for _ in range(2)]
    assert [page.error for page in agreed + extended] == [""] * 4
    assert "Second looks (1)" in extended[1].text
    press(teacher, extended[1], "#unreleased button")
    moodle.work()
    assert [link.grade(user).score for user in ("s2", "s3")] == [1, 1]
    assert "Agreed and released" in teacher.get("second-looks").text
    settled, waiting = map(words, twin.get().all(".look"))
    assert "The connection is closed Your teacher looked again" in settled
    assert "has not replied yet" in waiting

    set_rubric(moodle, ITEMS[:1])
    page = teacher.get("second-looks")
    assert "no longer in the rubric" in words(page.one("#look-3"))
    assert not page.all("[name=mark]")
    assert [teacher.post("second-looks/3", note="It no longer counts.").status for _ in range(2)] == [200, 200]


def test_a_student_of_pulled_work_finds_her_result_and_asks(world):
    teacher = world.pull(world.allow_pulls().assignment("Canberra", "Sydney"))
    teacher.grade({"Sydney": "Incorrect"})
    student, classmate = (world.launch(user, world.picker_link()) for user in ("s2", "s1"))
    assert "There is none yet" in student.get().text
    release(world, teacher)
    assert classmate.post("results", activity="1").status == 404
    own = follow(press(student, student.get(), "[name=activity]"))
    assert "0/2" in own.get().one("#result").get_text()
    assert own.get("students").status == 403
    own.post("second-look/1", reason="It was, once.")
    assert "It was, once." in teacher.get("second-looks").text


def test_a_result_that_canvas_hides_shows_once_it_is_posted(canvas):
    assignment = canvas.allow_pulls().assignment("Sydney", unposted=True)
    teacher = canvas.pull(assignment)
    teacher.grade({"Sydney": "Incorrect"})
    release(canvas, teacher)
    student = canvas.launch("s1", canvas.picker_link())
    assert "Looking for newer" in student.get().text
    canvas.work()
    assert not student.get("results").all("[name=activity], [data-busy]")
    assert student.post("results", activity="1").status == 404
    assignment.unposted = False
    student.get()
    canvas.work()
    assert student.get("results").all("[name=activity]")
