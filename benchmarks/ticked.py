"""Questions with a rubric and everyone's ticks, for benchmarks.rubrics. docs/rubrics.md says where they come from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.corpora import Graded, saf, scientsbank
from lti_tool.files import read_answers
from nlp.arrays import Array
from nlp.rubrics.types import Criterion
from nlp.types import Language, Question

CORPORA: dict[str, Language] = {"saf": "en", "italian-safety": "it", "mohler": "en"}


@dataclass(frozen=True, eq=False)
class Ticked:
    corpus: str
    question: Question
    rubric: tuple[Criterion, ...]
    texts: list[str]
    ticks: Array
    """(answers, items): 0 or 1."""


def rubrics(data: Path) -> list[Ticked]:
    questions = []
    for corpus, language in CORPORA.items():
        path = data / "rubrics" / f"{corpus}.csv"
        sheet = read_answers(path.read_bytes(), path.name)
        gold = sheet.columns.index("gold")
        for prompt, rows in sheet.by_question().items():
            ticks = np.array([[tick == "y" for tick in row.cells[gold]] for row in rows], int)
            question = Question(prompt, rows[0].key, language)
            questions.append(Ticked(corpus, question, rows[0].rubric, [row.answer for row in rows], ticks))
    return questions


def more_rubrics(data: Path) -> list[Ticked]:
    """Other questions of SAF and SciEntsBank, with the items and ticks of written/ticks.txt, which gives its layout."""
    corpora = {"saf": saf(data), "scientsbank": scientsbank(data, "train")}
    path = Path(__file__).with_name("written") / "ticks.txt"
    _, *blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    questions = []
    for block in blocks:
        (heading, numbers), *items = (line.split(" | ") for line in block.split("\n"))
        corpus, name = heading.split()
        (graded,) = (one for one in corpora[corpus] if one.name == name)
        texts = [graded.texts[int(number)] for number in numbers.split()]
        rubric = tuple(Criterion.item(item[2:], -1 if item[0] == "-" else 1) for item, _ in items)
        ticks = np.array([[number in having.split() for _, having in items] for number in numbers.split()], int)
        questions.append(Ticked(corpus, graded.question, rubric, texts, ticks))
    return questions


def key_as_item(corpus: str, questions: list[Graded]) -> list[Ticked]:
    """Those with a key of one entry, which becomes the only item. A pass is a tick."""
    return [
        Ticked(corpus, one.question, (Criterion.item(*one.question.key),), one.texts, one.passed[:, None].astype(int))
        for one in questions
        if len(one.question.key) == 1
    ]
