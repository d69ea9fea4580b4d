import csv
import io
import os

import pytest

from lti_tool.files import read_answers
from lti_tool.files.output.csv_output import write_csv
from lti_tool.files.output.destination import whole_file
from lti_tool.files.output.results import result_table


def written(rows):
    stream = io.StringIO(newline="")
    write_csv(stream, rows)
    return stream.getvalue()


def parsed(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1", "- first", "-5\n=1"])
def test_formulas_become_text(cell):
    assert parsed(written([[cell]])) == [["'" + cell]]


@pytest.mark.parametrize("cell", ["-5", "+3.5", "-0,5", "-1e-3", "-5%", "a=b", "'tis", "007"])
def test_numbers_and_plain_text_are_untouched(cell):
    assert parsed(written([[cell]])) == [[cell]]


def test_a_semicolon_does_not_start_a_formula():
    assert parsed(written([["a;=1+1"]]), delimiter=";") == [["a;=1+1"]]


def test_results_read_back_as_the_same_answers_and_are_replaced():
    first = written(result_table(read_answers(b"student,answer\n+a,=x\n", "a.csv"), {}))
    again = read_answers(first.encode(), "a.csv")
    assert (again.rows[0].student, again.rows[0].answer) == ("+a", "=x")
    assert written(result_table(again, {})) == first


def test_a_teachers_own_column_named_like_a_result_is_kept():
    header, row = result_table(read_answers(b"answer,cluster,input_cluster\na,north,x\n", "a.csv"), {})
    assert len(set(header)) == len(header)
    assert (header[1], row[1]) == ("input_input_cluster", "north")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_replaced_file_stays_private_and_linked(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.touch(0o600)
    link.symlink_to(path)
    with whole_file(link) as stream:
        stream.write("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with whole_file(pipe) as stream:
        stream.write("rows")
    assert os.read(reader, 10) == b"rows"
    os.close(reader)
