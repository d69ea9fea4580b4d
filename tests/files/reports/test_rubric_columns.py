import csv
import io

import pytest

from lti_tool.files import FileError, read_answers
from lti_tool.files.output.results import result_table
from nlp import Criterion

RUBRIC = "The window is halved [2]\nIt restarts [-1]"


def read(*rows, header=("question", "answer", "rubric", "ticks")):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return read_answers(text.getvalue().encode(), "a.csv")


def test_a_rubric_on_any_row_holds_for_its_question_alone():
    first, second, other = read(["Q", "a", "", " Y ?"], ["Q", "b", RUBRIC, ""], ["R", "c", "", ""]).rows
    assert (
        first.rubric == second.rubric == (Criterion.item("The window is halved", 2), Criterion.item("It restarts", -1))
    )
    assert (first.ticks, second.ticks, other.rubric) == ((1, None), (), ())


@pytest.mark.parametrize(
    ("cell", "statement", "points"),
    [
        ("È dimezzata [0,5]", "È dimezzata", 0.5),
        ("\r\n It restarts[ − .25 ] \r\n\r\n", "It restarts", -0.25),
        ("It reads a[0] First [+1]", "It reads a[0] First", 1),
    ],
)
def test_items_as_people_type_them(cell, statement, points):
    assert read(["Q", "a", cell, ""]).rows[0].rubric == (Criterion.item(statement, points),)


@pytest.mark.parametrize(
    ("rubric", "ticks", "cause"),
    [
        ("It is halved", "", "line 2 has the item “It is halved”"),
        ("It is halved [two]", "", "has the item"),
        ("[2]", "", "has the item"),
        ("It is halved [2]; It restarts [-1]", "", "several items in a row"),
        ("A [1]\n" * 51, "", "more than 50 items"),
        ("a" * 1000 + " [1]", "", "more than 1000 characters"),
        (RUBRIC, "y", "Line 2 has the ticks “y”.*2 in all"),
        (RUBRIC, "yx", "has the ticks"),
        ("", "yn", "has no rubric"),
    ],
)
def test_bad_cells_are_refused_by_line(rubric, ticks, cause):
    with pytest.raises(FileError, match=cause):
        read(["Q", "a", rubric, ticks])


def test_the_same_items_in_another_order_are_refused():
    with pytest.raises(FileError, match="different rubrics"):
        read(["Q", "a", "A [1]\nB [1]", ""], ["Q", "b", "B [1]\nA [1]", ""])


def test_two_columns_of_ticks_are_refused():
    with pytest.raises(FileError, match="two columns named “ticks”"):
        read(["a", "", ""], header=("answer", "ticks", "Ticks"))


def test_an_answer_that_no_model_read_keeps_her_ticks():
    _, ticked, open_row = result_table(read(["Q", "a", RUBRIC, "y?"], ["Q", "b", "", ""]), {})
    assert (ticked[-1], open_row[-1]) == ("y?", "??")


def test_the_five_results_of_an_earlier_release_are_replaced():
    earlier = ("answer", "cluster", "subcluster", "p_pass", "suggestion", "ask_rank")
    header, _ = result_table(read(["a", "1", "1", "", "unsure", ""], header=earlier), {})
    assert header == [*earlier, "suggested_score", "p_items", "suggested_ticks"]
