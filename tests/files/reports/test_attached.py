"""Pictures and files in exports, and what exports drop of a text."""

import base64

import pytest

from lti_tool.files import read_answers
from lti_tool.files.flattening import UNSEEN, is_copy_of
from lti_tool.markers import attached_to
from lti_tool.markup import text_of_html
from tests.files.samples import attached, sample
from tests.files.workbooks import archive
from tests.support.uploading import worksheet

PAGE = "A_11_assignsubmission_onlinetext/onlinetext.html"


def joined(members, text=""):
    (row,) = read_answers(archive(members), "a", companion=(worksheet(text).encode(), "b")).rows
    return row


def response(cell):
    report = f'Email address,State,Response 1\ns1@example.com,Finished,"{cell}"\n'
    return read_answers(report.encode(), "a").rows[0].answer


def test_a_file_alone_is_no_blank():
    files = attached("file-only.zip"), attached("file-only.csv")
    for sheet in (read_answers(files[0], "a"), read_answers(files[0], "a", companion=(files[1], "b"))):
        assert sheet.rows[1].answer == "[file: my-answer.txt]"
    assert [attached_to(row.answer) for row in read_answers(files[1], "b").rows] == [None, "file", None]


def test_an_archive_gives_each_answers_files_also_without_folders():
    members = {
        PAGE: '<p>See</p><img src="a.png">',
        "A_11_assignsubmission_onlinetext/a.png": "picture",
        "A_11_assignsubmission_file/my_work.pdf": "work",
    }
    for given in (members, {name.replace("/", "_"): content for name, content in members.items()}):
        row = joined(given, "See")
        assert row.answer == "See\n[img: a.png]\n[file: my_work.pdf]"
        assert [(file.name, file.content) for file in row.files] == [("a.png", b"picture"), ("my_work.pdf", b"work")]


def test_an_inline_picture_is_kept_and_a_discarded_one_is_not():
    inline = f'<img alt="graph" src="data:image/png;base64,{base64.b64encode(b"picture").decode()}">'
    assert [file.content for file in joined({PAGE: inline}).files] == [b"picture"]
    plain = joined({PAGE: "<p>Text</p>", "A_11_assignsubmission_onlinetext/old.png": "picture"}, "Text")
    assert (plain.answer, plain.files) == ("Text", ())


@pytest.mark.parametrize(
    ("cell", "answer"),
    [
        ("Attachments: essay.pdf (12.3\u00a0KB)", "[file: essay.pdf (12.3\u00a0KB)]"),
        (
            "Vedi sotto.Allegati: a, b.odt (30 byte), c.png (1,2 MB)",
            "Vedi sotto.\n[file: a, b.odt (30 byte)]\n[file: c.png (1,2 MB)]",
        ),
        ("Attachments: origin and insertion (2 heads)", "Attachments: origin and insertion (2 heads)"),
        ("Attachments:\u00a0a.pdf (1 KB)", "[file: a.pdf (1 KB)]"),
        ("As in [graph.png]", "As in [img: graph.png]"),
        ("part 1: ; part 2: ", ""),
        ("parte 1: ; parte 2:", ""),
        ("part 1: ; part 2: 0", "part 1: ; part 2: 0"),
    ],
)
def test_a_quiz_reports_own_words(cell, answer):
    assert response(cell) == answer


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (text_of_html('<img src="https://lms.example/files/7/">'), "picture"),
        (text_of_html('<video><source src="talk.mp4"></video>'), "file"),
        (text_of_html('<img alt="LaTeX: x^2" src="equation">'), None),
        ("distance[source] = 0", None),
    ],
)
def test_what_counts_as_attached(text, kind):
    assert attached_to(text) == kind


@pytest.mark.parametrize(
    ("html", "flat", "same"),
    [
        ("<ol><li>one</li><li>two</li></ol>", "onetwo", True),
        ("1. one<br>2. two", "1. one2. two", True),
        ("(x<sup>a+b</sup>) and x<sup>-1</sup>", "(xa+b) and x-1", True),
        ("<table><tr><td>a</td><td>b</td></tr></table><s>no</s>", "a\nb\nno", True),
        ('See <img src="a.png"> here', "See  here", True),
        ('<img src="a.png">', UNSEEN, True),
        ("Text", UNSEEN, False),
        ("<p>-5</p>", "5", False),
        ("<p>4 6</p>", "46", False),
        ("<p>f(x)</p>", "f(x", False),
        ("<p>one</p><p>two</p>", "one", False),
        ("<p>one</p>", "one two", False),
    ],
)
def test_what_a_worksheet_drops(html, flat, same):
    assert is_copy_of(text_of_html(html), flat, "worksheet") == same


def test_a_report_as_csv_is_a_copy_of_the_html_table():
    whole, cut = (read_answers(sample(f"quiz-responses-full-en.{form}"), "a") for form in ("html", "csv"))
    pairs = [(a.answer, b.answer) for a, b in zip(whole.rows, cut.rows, strict=True) if a.answer != b.answer]
    assert [is_copy_of(*pair, cut.loss) for pair in pairs] == [True] * 3
    assert not is_copy_of("x<y", "y", cut.loss)
