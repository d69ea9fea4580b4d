"""Office hours: finding a student, and changing her answers."""

from sqlalchemy import update

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person
from tests.support.marking import colleague, limit, words
from tests.support.rubric_class import POOR, remark, tick, ticked_class
from tests.support.term import release, submit

#: The field of the second answer's second item.
HALVED = "mark-2-3"


def save(teacher, page, button="#save", **changes):
    pressed = page.one(button)
    return submit(teacher, page.one("#answers"), pressed if pressed.has_attr("name") else None, **changes)


def has_it(page, name=HALVED):
    return {name: page.one(f"[name={name}]")["value"]}


def total(page):
    return page.one("#total strong").get_text()


def test_one_students_ticks_comment_and_adjustment_are_changed_and_released_alone(moodle):
    link, teacher = ticked_class(moodle)
    release(moodle, teacher)
    remark(moodle, 1, "", "Not released yet.")
    with moodle.tool.session.begin() as db:
        db.execute(update(Person).filter_by(lms_id="s2").values(name="Nicolò D'Amico"))
    assert len(teacher.get("students", q="student").all("#found a")) == 2
    assert "Nobody of that name" in teacher.get("students", q="%").text
    page = teacher.get("students", q="amico NICOLO")
    assert (words(page.one("h1")), total(page)) == ("Nicolò D'Amico", "0.5/3")

    changes = has_it(page) | {"comment-2": "As we agreed.", "adjustment-2": "-0,25"}
    saved = [save(teacher, page, **changes) for _ in range(2)]
    assert [(page.error, total(page)) for page in saved] == [("", "2.25/3")] * 2
    assert total(teacher.get("students/3")) == "0.5/3"
    assert "Released: 2.25/3" in words(save(teacher, saved[1], "[name=release]").one("#total"))
    moodle.work()
    assert link.grade("s2").score == 2.25
    assert "Not released yet." not in link.grade("s1").comments[0]


def test_a_colleagues_tick_and_comment_are_replaced_only_once_shown_and_nothing_typed_is_lost(moodle):
    link, teacher = ticked_class(moodle)
    assistant = colleague(moodle, link)
    stale = assistant.get("students/2")
    tick(moodle, POOR, "??n")
    remark(moodle, 2, "", "Mine.")

    asked = save(assistant, stale, **has_it(stale), **{"comment-2": "Hers."})
    assert "Teacher 1 gave “☐ The window is halved”" in words(asked.one("#clash"))
    warned = save(assistant, asked, "#replace")
    assert "Teacher 1 has meanwhile written “Mine.”" in warned.error
    assert total(teacher.get("students/2")) == "1/3"
    done = save(assistant, save(assistant, warned), "#replace")
    assert (total(done), done.one("textarea").get_text()) == ("3/3", "Hers.")


def test_a_rewritten_answer_is_not_graded_unseen(moodle):
    link, teacher = ticked_class(moodle)
    page = teacher.get("students/2")
    moodle.launch("s2", link).answer("Something else")
    refused = save(teacher, page, **has_it(page), **{"comment-2": "Long words."})
    assert "has changed since" in refused.error
    assert "Long words." in refused.one(".unsent").get_text()
    assert not refused.all("[checked]")


def test_limits_and_anonymity_hold(moodle):
    _, teacher = ticked_class(moodle)
    limit(moodle, "t1", "s2")
    with moodle.tool.session.begin() as db:
        db.execute(update(Activity).values(anonymous=True))
    listed = teacher.get("students")
    (code,) = map(words, listed.all("#found a"))
    page = teacher.get("students", q=code)
    assert words(page.one("h1")) == code
    assert not [shown for shown in (listed, page) if "Student 2" in shown.reply.text or "s2@" in shown.reply.text]
    assert "Nobody of that name" in teacher.get("students", q="s2@example").text
    assert teacher.get("students/3").status == 404
    assert save(teacher, page, answer="3", **{"mark-3-3": has_it(page)[HALVED]}).status == 400
