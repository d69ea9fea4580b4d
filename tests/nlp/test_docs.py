"""The Python examples of docs/engine.md, run from the page itself."""

import re
from pathlib import Path

import nlp
from nlp.guide import ASKED

PAGE = Path(__file__).parents[2] / "docs" / "engine.md"


def test_the_examples_run_in_order_and_give_what_the_page_says(shared_engine, monkeypatch, capsys):
    # The page uses the default folder of models, which a developer may have moved.
    monkeypatch.setattr(nlp, "Engine", lambda: shared_engine)
    names = {}
    for example in re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
        exec(compile(example, PAGE.name, "exec"), names)

    assert len(capsys.readouterr().out.splitlines()) == len(names["analysis"].results) == 3
    assert 0 < len(names["advice"].ask) <= ASKED
    assert names["advice"].hints["current drops"].mark == 1
