"""Questions with a rubric and everyone's ticks, for benchmarks.rubrics. docs/rubrics.md says where they come from."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.corpora import Graded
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


def key_as_item(corpus: str, questions: list[Graded]) -> list[Ticked]:
    """Those with a key of one entry, which becomes the only item. A pass is a tick."""
    return [
        Ticked(corpus, one.question, (Criterion.item(*one.question.key),), one.texts, one.passed[:, None].astype(int))
        for one in questions
        if len(one.question.key) == 1
    ]
