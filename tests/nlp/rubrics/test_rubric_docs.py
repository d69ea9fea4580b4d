"""The examples of docs/rubrics.md, run from the page itself."""

import re
from pathlib import Path

import nlp
from lti_tool.files import read_answers

PAGE = (Path(__file__).parents[3] / "docs" / "rubrics.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_examples_run_in_order_and_give_what_the_page_says(shared_engine, monkeypatch, capsys):
    monkeypatch.setattr(nlp, "Engine", lambda: shared_engine)
    names = {}
    for example in examples("python"):
        exec(example, names)

    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["1.0", "0.0", "0.0"]
    assert names["passage"] == "Then it halves the window."
    assert [proposal.from_key for proposal in names["proposals"]] == [True, False]


def test_the_table_can_be_read():
    (table,) = examples("csv")
    rows = read_answers(table.encode(), "a.csv").rows
    assert [row.ticks for row in rows] == [(), (0, 0, 1), (1, None, None)]
