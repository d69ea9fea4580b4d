"""A plain table's `rubric` and `ticks` on the Upload page."""

import random

from sqlalchemy import func, select, update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Decision, Scope
from lti_tool.grading.marking import decisions, grades, rubrics
from lti_tool.grading.people.visibility import Viewer
from tests.files.samples import saved
from tests.support.marking import colleague
from tests.support.uploading import counts, fields, preview, table, take, undo_page, upload
from tests.support.world import CAPITAL

NAMES = "Names Canberra [3]"
WHY = "Says that it was a compromise [1]"
MISTAKE = "Names Sydney [-1]"


def ticked(*ticks, rubric=(NAMES, WHY), score=""):
    """Student n has the n-th ticks."""
    rows = [[f"s{n}", f"text {n}", "\n".join(rubric), own, score] for n, own in enumerate(ticks, 1)]
    return saved([["student", "answer", "rubric", "ticks", "score"], *rows])


def state(world):
    """The last question's criteria with their best points, and each answer's marks and, once complete, its points."""
    with world.tool.session() as db:
        question = db.scalars(select(Question).filter_by(removed=False).order_by(Question.id)).all()[-1]
        scheme = grades.Scheme(question)
        rubric = [(own.statement, own.marks[own.is_item].points) for own in question.criteria]
        markings = grades.markings(db, Answer.question_id == question.id, Answer.current.expression)
        graded = {}
        for answer_id, marking in markings.items():
            marks = "".join(mark.label[0] for mark in scheme.marks(marking))
            points = scheme.points(marking) if scheme.is_complete(marking) else None
            graded[db.get_one(Answer, answer_id).text] = (marks, points)
        return rubric, graded


def tick(world, grader, text, item, has):
    with world.tool.session.begin() as db:
        answer = db.scalar(select(Answer).filter_by(text=text, current=True))
        question = db.get_one(Question, answer.question_id)
        viewer = Viewer(db.scalar(select(Person).filter_by(lms_id=grader)), limited=False)
        decisions.record(db, question, viewer, Scope.ANSWER, [answer.id], question.criteria[item].marks[has])


def test_a_new_question_is_worth_its_items_and_the_same_file_again_changes_nothing(moodle):
    _, teacher = moodle.activity()
    with moodle.tool.session.begin() as db:
        db.execute(update(Question).values(removed=True))
    file = ticked("yyn", "yny", "n?n", "", rubric=(NAMES, WHY, MISTAKE), score="1")
    page = preview(moodle, teacher, file)
    assert counts(page) == {"added": 4, "ticked": 3}
    assert fields(page.one("main form"))["points"] == ["4"]
    assert len(page.all(".edit-rubric li")) == 3
    assert "scores are not taken" in page.text
    take(teacher, page)
    taken = state(moodle)
    assert taken == (
        [("Names Canberra", 3), ("Says that it was a compromise", 1), ("Names Sydney", -1)],
        {"text 1": ("☑☑☐", 4), "text 2": ("☑☐☑", 2), "text 3": ("☐☐", None), "text 4": ("", None)},
    )

    tick(moodle, "t1", "text 2", 2, has=False)
    with moodle.tool.session.begin() as db:
        db.scalars(select(Question).filter_by(removed=False)).one().criteria[0].statement = "Names the city"
    edited = state(moodle)
    again = preview(moodle, teacher, file)
    assert counts(again) == {"same": 4}
    assert not again.all(".edit-rubric")
    with moodle.tool.session() as db:
        logged = db.scalar(select(func.count(Decision.id)))
        take(teacher, again)
        db.rollback()
        assert db.scalar(select(func.count(Decision.id))) == logged
    assert state(moodle) == edited != taken


def test_a_rubric_takes_the_place_of_whole_grades_only_as_shown_and_undo_brings_them_back(moodle):
    link, teacher = moodle.activity([(CAPITAL[0], "", "2")])
    upload(moodle, teacher, table("s1,text 1,1,", "s2,text 2,,", "s3,text 3,0,"))
    page = preview(moodle, teacher, ticked("yn", "yy"))
    assert counts(page)["ungraded"] == 2
    colleague(moodle, link).grade({"text 2": "Correct"})
    before = state(moodle)

    refused = take(teacher, page)
    assert state(moodle) == before
    assert "Teacher 2 gave “Correct”" in refused.text
    take(teacher, refused)
    assert state(moodle)[1] == {"text 1": ("☑☐", 1.5), "text 2": ("☑☑", 2), "text 3": ("", None)}

    tick(moodle, "t2", "text 3", 0, has=True)
    undoing = undo_page(teacher)
    assert "Teacher 2 gave “☑ Names Canberra”" in undoing.text
    assert "graded as a whole again" in undoing.text
    take(teacher, undoing)
    assert state(moodle) == before


def test_a_corrected_rubric_keeps_the_ticks_and_feedback_of_the_items_that_stay(moodle):
    link, teacher = moodle.activity([(CAPITAL[0], "", "4")])
    upload(moodle, teacher, ticked("yy?", "n??", rubric=(NAMES, "Says that it was a compromse [1]", MISTAKE)))
    colleague(moodle, link)
    tick(moodle, "t2", "text 2", 1, has=True)
    with moodle.tool.session.begin() as db:
        question = db.scalar(select(Question))
        question.criteria[0].lacks.feedback = "It is Canberra."
        draft = rubrics.draft_of(question)
        rubrics.apply(db, question, rubrics.Draft(4, (*draft.criteria, rubrics.item("Is rude", -4))))
    before = state(moodle)

    page = preview(
        moodle, teacher, ticked("??", "?y", rubric=("Says that it was a compromise [2]", "Names Canberra [2]"))
    )
    assert "“Names Sydney” leaves the rubric" in page.text
    assert counts(page) == {"same": 2, "ticked": 1, "regraded": 2}
    take(teacher, page)
    assert state(moodle) == (
        [("Says that it was a compromise", 2), ("Names Canberra", 2), ("Is rude", -4)],
        {"text 1": ("☑☑", None), "text 2": ("☑☑", None)},
    )
    with moodle.tool.session() as db:
        assert db.scalar(select(Question)).criteria[1].lacks.feedback == "It is Canberra."
    take(teacher, undo_page(teacher))
    assert state(moodle) == before


def test_a_bad_rubric_is_refused_with_its_line(moodle):
    _, teacher = moodle.activity()
    assert "line 2 has the item “No points”" in teacher.upload(ticked("y", rubric=["No points"])).error


def test_undoing_random_files_retraces_the_way(moodle):
    chance = random.Random(1)
    _, teacher = moodle.activity()
    states = [state(moodle)]
    for _ in range(5):
        rubric = chance.sample([NAMES, WHY, MISTAKE, "Names a territory [2]"], chance.randint(1, 3))
        ticks = ["".join(chance.choices("yn?", k=len(rubric))) for _ in range(3)]
        upload(moodle, teacher, ticked(*ticks, rubric=rubric))
        states.append(state(moodle))
        for number, given in enumerate(ticks, 1):
            if "?" not in given:
                assert states[-1][1][f"text {number}"][0] == given.replace("y", "☑").replace("n", "☐")
    for earlier in reversed(states[:-1]):
        take(teacher, undo_page(teacher))
        assert state(moodle) == earlier
