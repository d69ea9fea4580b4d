"""One history of marks given, changes to marks, moves and regrouping."""

import pytest
from sqlalchemy import update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from tests.support.desk import fill
from tests.support.marking import column, confirm, edit_mark, give_group, move, offered, press, two_graders, words
from tests.support.term import submit


@pytest.fixture
def graders(moodle):
    return two_graders(moodle)


def places(world):
    subclusters = column(world, "subcluster")
    return {text: (cluster, subclusters[text]) for text, cluster in column(world, "cluster").items()}


def state(world, grader):
    marks = [words(button) for button in grader.get(grader.question()).all("#marks [name=mark]")]
    return marks, column(world, "mark_id"), places(world)


def regroup(grader):
    return grader.post(f"{grader.question()}/analysis", afresh="")


def test_every_kind_of_step_is_named_undone_and_redone_in_order(moodle, graders):
    teacher, _ = graders
    url = teacher.question()
    steps = {
        "the new mark “Near”": lambda: teacher.add_mark("Near", "1"),
        "“Near” for 3 answers": lambda: teacher.grade({"Sydney": "Near"}),
        "the edit of “Near”": lambda: edit_mark(teacher, 3, points="0.5", feedback="Not the capital."),
        "the move of 1 answer": lambda: move(teacher, url, "It is Canberra", "new"),
        "the move of 3 answers": lambda: move(teacher, url, "Sydney", "1"),
        "the deletion of “Incorrect”": lambda: edit_mark(teacher, 2, delete=""),
        "the regrouping": lambda: confirm(teacher, regroup(teacher)),
    }
    states = [state(moodle, teacher)]
    for step in steps.values():
        step()
        moodle.work()
        states.append(state(moodle, teacher))
        assert states[-1] != states[-2]
    for name, before in reversed(list(zip(steps, states, strict=False))):
        assert offered(teacher)[0] == name
        assert f"Undone: {name}." in press(teacher, "undo").text
        moodle.work()
        assert state(moodle, teacher) == before
    for name, after in zip(steps, states[1:], strict=True):
        assert offered(teacher)[1] == name
        page = press(teacher, "redo")
        if name == "the regrouping":
            confirm(teacher, page)
        moodle.work()
        assert state(moodle, teacher) == after


def test_an_action_that_changes_nothing_makes_no_step(moodle, graders):
    teacher, _ = graders
    url = teacher.question()
    regroup(teacher)
    for _ in range(2):
        teacher.add_mark("Near", "1")
    for _ in range(2):
        move(teacher, url, "Sydney", "1")
    for _ in range(2):
        page = give_group(teacher, "Correct", "Canberra")
    assert "Nothing changed" in page.text
    edit_mark(teacher, 1)
    press(teacher, "undo")
    assert set(column(moodle, "mark_id").values()) == {None}
    press(teacher, "undo")
    press(teacher, "undo")
    assert offered(teacher) == (None, "the new mark “Near”")


def test_undoing_a_new_mark_leaves_it_to_a_colleague_who_gave_it(moodle, graders):
    teacher, colleague = graders
    teacher.add_mark("Near", "1")
    colleague.grade({"Sydney": "Near"})
    assert "The mark stays" in press(teacher, "undo").text
    assert "Near" in teacher.find("Sydney")[1].get_text()

    press(colleague, "undo")
    edit_mark(teacher, 3, delete="")
    assert offered(colleague) == (None, None)
    assert colleague.post(f"{colleague.question()}/reversals", redo="1").status == 400
    assert column(moodle, "mark_id")["Sydney"] is None


def test_undoing_a_move_takes_late_twins_along_and_leaves_a_colleagues_later_move(moodle, graders):
    teacher, colleague = graders
    teacher.grade({"No idea": "Incorrect"})
    before = places(moodle)
    page, _ = teacher.find("Sydney")
    teacher.post(f"{teacher.question()}/moves", target=page.one(".cluster input")["value"], to="1")
    fill(moodle, ["sydney"], first=20)
    moodle.work()
    move(colleague, colleague.question(), "It is Sydney", "new")
    press(teacher, "undo")
    moodle.work()
    after = places(moodle)
    assert after["sydney"] == after["Sydney"] == before["Sydney"]
    assert [text for text, place in after.items() if place[0] == after["It is Sydney"][0]] == ["It is Sydney"]


def test_regrouping_says_whose_moves_it_drops_and_drops_only_those(moodle, graders):
    teacher, colleague = graders
    move(colleague, colleague.question(), "Sydney", "1")
    # As a move from before the log has it.
    with moodle.tool.session.begin() as db:
        db.execute(update(Answer).filter_by(text="No idea").values(moved=True))
    asked = regroup(teacher)
    assert "Teacher 2 moved 3 answers. Someone moved 1 answer." in asked.text
    move(teacher, teacher.question(), "It is Canberra", "new")
    asked = confirm(teacher, asked)
    assert "You moved 1 answer." in asked.text
    moodle.work()
    moved = places(moodle)
    assert moved["Sydney"][0] == moved["Canberra"][0]

    confirm(teacher, asked)
    moodle.work()
    assert offered(colleague)[0] is None
    fill(moodle, ["SYDNEY"], first=20)
    moodle.work()
    move(colleague, colleague.question(), "It is Canberra", "6")
    asked = press(teacher, "undo")
    assert "Teacher 2 moved 1 answer." in asked.text
    confirm(teacher, asked)
    moodle.work()
    assert places(moodle) == moved | {"SYDNEY": moved["Sydney"]}
    assert offered(colleague)[0] == "the move of 3 answers"


@pytest.mark.parametrize("when", ["before", "while"])
def test_regrouping_can_be_undone_before_the_worker_is_done(moodle, graders, shared_engine, monkeypatch, when):
    teacher, _ = graders
    move(teacher, teacher.question(), "Sydney", "1")
    moodle.work()
    moved = places(moodle)
    confirm(teacher, regroup(teacher))
    analyse = shared_engine.analyse

    def interrupted(*arguments, **options):
        monkeypatch.setattr(shared_engine, "analyse", analyse)
        press(teacher, "undo")
        return analyse(*arguments, **options)

    if when == "while":
        monkeypatch.setattr(shared_engine, "analyse", interrupted)
    else:
        press(teacher, "undo")
    moodle.work()
    assert places(moodle) == moved
    confirm(teacher, press(teacher, "redo"))
    moodle.work()
    assert places(moodle)["Sydney"][0] != moved["Canberra"][0]


def test_an_edit_is_undone_on_the_scale_of_the_questions_present_points(moodle, graders):
    teacher, _ = graders
    edit_mark(teacher, 1, points="1.5")
    with moodle.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        for mark in question.marks:
            mark.rescale(2, 4)
        question.points = 4
    assert words(press(teacher, "undo").one("#give-1 .points")) == "4/4"


@pytest.mark.parametrize("address", ["settings", "settings/1"])
def test_a_setting_that_regroups_asks_about_moves_too_and_can_be_undone(moodle, graders, address):
    teacher, colleague = graders
    move(colleague, colleague.question(), "Sydney", "1")
    moodle.work()
    moved = places(moodle)
    asked = teacher.post(address, clusters="2")
    assert "Teacher 2 moved 3 answers." in asked.text
    moodle.work()
    assert places(moodle) == moved
    assert submit(teacher, asked.one("main form")).status == 200
    moodle.work()
    assert places(moodle) != moved
    press(teacher, "undo")
    moodle.work()
    assert places(moodle) == moved
