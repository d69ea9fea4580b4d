"""The one way through a question: which step comes when, and that following it ends with every answer graded."""

from lti_tool.grading.suggesting.next_step import Kind, Left, next_step
from tests.support.desk import fill
from tests.support.marking import CLASS, colleague, give_group, limit
from tests.support.suggesting import LOSS, LOSS_ANSWERS, at_work, audit, dictate, push, set_rubric, tick

ITEMS = ("The lost segment is sent again", "The window is halved")
#: Each has a sentence for each item, and a longer one about neither.
PARAGRAPHS = [
    f"It resends segment {number}. It halves the window. Students often confuse all this with flow control."
    for number in range(1, 31)
]


def step(world, *skipped, user="t1"):
    with at_work(world, user=user) as (db, question, teacher):
        return next_step(db, question, teacher, skipped)


def test_short_repeating_answers_begin_with_groups(moodle):
    _, teacher = moodle.activity()
    assert step(moodle).kind == Kind.WAIT
    fill(moodle, CLASS)
    assert step(moodle).kind == Kind.WAIT
    moodle.work()
    first = step(moodle)
    assert first.kind == Kind.GROUPS and step(moodle, "groups").kind == Kind.ANSWERS
    give_group(teacher, "Correct", "Canberra")
    assert step(moodle).left.answers == first.left.answers - 1


def test_paragraphs_are_offered_a_rubric_then_five_whole_answers_and_the_way_ends(moodle):
    moodle.activity([LOSS])
    fill(moodle, [*LOSS_ANSWERS, LOSS_ANSWERS[0], ""])
    assert (step(moodle).kind, step(moodle, "rubric").kind) == (Kind.RUBRIC, Kind.WAIT)
    set_rubric(moodle, *ITEMS)
    moodle.work()
    first = step(moodle)
    assert first.kind == Kind.ANSWERS and [ask.criterion_id for ask in first.asks] == [None] * 5
    assert first.asks[0] not in step(moodle, first.asks[0].key).asks

    texts = dict(enumerate([*LOSS_ANSWERS, LOSS_ANSWERS[0], ""], 1))
    asked = []
    while (now := step(moodle)).kind != Kind.DONE:
        asked.append(ask := now.asks[0])
        ticks = "".join("n" if ask.criterion_id in (None, item) else "?" for item in (2, 3))
        tick(moodle, {texts[ask.answer_id]: ticks})
    assert len(set(asked)) == len(asked) and 9 not in {ask.answer_id for ask in asked}


def test_doubts_come_by_item_then_the_audit_then_accepting_and_what_she_skipped_last(moodle, monkeypatch):
    link, teacher = moodle.activity([LOSS])
    fill(moodle, PARAGRAPHS)
    set_rubric(moodle, *ITEMS)
    moodle.work()
    doubtful = {(10, 3), (11, 2), (12, 3), (13, 2)}
    dictate(moodle, monkeypatch, lambda text, item: None if (int(text.split()[3][:-1]), item.id) in doubtful else 1)
    tick(moodle, dict.fromkeys(PARAGRAPHS[:5], "yy"))
    doubts = step(moodle)
    assert (doubts.kind, doubts.left) == (Kind.DOUBTS, Left(doubts=4, checks=20))
    assert doubts.asks == [(11, 2), (13, 2), (10, 3), (12, 3)]

    tick(moodle, {PARAGRAPHS[10]: "y?", PARAGRAPHS[12]: "y?", PARAGRAPHS[9]: "?y"})
    skipped = doubts.asks[-1].key
    assert step(moodle, skipped).kind == Kind.AUDIT
    colleague(moodle, link)
    limit(moodle, "t2", "s1", "s2", "s3", "s4", "s5", "s20")
    assert step(moodle, user="t2")[:2] == (Kind.REST, [(20, 2), (20, 3)])

    page, _ = audit(teacher, lambda _: "Has it")
    assert step(moodle, skipped).kind == Kind.ACCEPT
    push(teacher, page, "#accept")
    assert step(moodle, skipped)[:2] == (Kind.REST, [(12, 3)])


def test_a_new_item_is_checked_alone_even_where_it_is_sure(moodle, monkeypatch):
    moodle.activity([LOSS])
    fill(moodle, LOSS_ANSWERS)
    set_rubric(moodle, ITEMS[0])
    tick(moodle, dict.fromkeys(LOSS_ANSWERS, "y"))
    assert step(moodle).kind == Kind.DONE
    set_rubric(moodle, *ITEMS)
    assert step(moodle).kind == Kind.WAIT
    moodle.work()
    dictate(moodle, monkeypatch, lambda *_: 1)
    now = step(moodle)
    assert now.kind == Kind.DOUBTS and [ask.criterion_id for ask in now.asks] == [3] * 5
