"""Readers for the public corpora. docs/results.md credits them and says how the data folder is laid out."""

import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from nlp.arrays import Array
from nlp.types import Language, Options, Question

# SAF stands these in for blank answers. They are one row in eight, and would flatter every figure.
_NO_ANSWER = re.compile(r"((no|empty) (response|submission)\.?)?", re.IGNORECASE)
# So many replies that answer nothing are added to each model-written training question.
EVASIONS = 2


@dataclass(frozen=True)
class Graded:
    """One question with its graded answers."""

    name: str
    question: Question
    texts: list[str]
    scores: Array
    """(answers, graders), from 0 to 1."""

    @property
    def passed(self) -> Array:
        """(answers,): whether the graders' mean is a pass."""
        passed: Array = self.scores.mean(axis=1) >= Options().pass_threshold
        return passed


def powergrading(data: Path) -> list[Graded]:
    answers = _powergrading_rows(data, "studentanswers_grades_698.tsv")
    graded = []
    for number, prompt, *key in _powergrading_rows(data, "questions_answer_key.tsv"):
        own = [row for row in answers if row[1] == number]
        scores = np.array([row[3:6] for row in own], float)
        if scores.min() >= 0:
            graded.append(Graded(number, Question(prompt, tuple(filter(None, key))), [row[2] for row in own], scores))
    return graded


def powergrading_groupings(data: Path) -> list[tuple[Question, list[str], Array]]:
    """For each ungraded question: answers, and the group of each, which is -1 for those left out of every group."""
    groupings = []
    for number, prompt, *_ in _powergrading_rows(data, "questions_answer_key.tsv"):
        rows = [row for row in _powergrading_rows(data, "answer_groupings.tsv") if row[0] == number]
        texts = []
        groups = []
        for index, (_, label, *members) in enumerate(rows):
            for text in filter(None, members):
                texts.append(text)
                groups.append(-1 if label == "None" else index)
        if any(group >= 0 for group in groups):
            groupings.append((Question(prompt), texts, np.array(groups)))
    return groupings


def _powergrading_rows(data: Path, name: str) -> list[list[str]]:
    lines = (data / "powergrading" / name).read_text(encoding="utf-8").split("\n")
    return [line.rstrip("\r").split("\t") for line in lines[1:] if line]


def scientsbank(data: Path, split: str) -> list[Graded]:
    graded = []
    for path in sorted((data / "scientsbank" / split).glob("*.xml")):
        root = ElementTree.parse(path).getroot()
        key = tuple(entry.text or "" for entry in root.iter("referenceAnswer"))
        answers = list(root.iter("studentAnswer"))
        scores = np.array([[answer.get("accuracy") == "correct"] for answer in answers], float)
        question = Question(root.findtext("questionText", ""), key)
        graded.append(Graded(path.stem, question, [answer.text or "" for answer in answers], scores))
    return graded


def mohler(data: Path) -> list[Graded]:
    folder = data / "mohler"

    def numbered(name: str) -> list[tuple[str, str]]:
        lines = (folder / "raw" / name).read_text(encoding="latin-1").strip().split("\n")
        return [(line.partition(" ")[0], line.partition(" ")[2].replace("<br>", " ")) for line in lines]

    prompts = dict(numbered("questions"))
    keys = dict(numbered("answers"))
    return [
        Graded(
            name,
            Question(prompts[name], (keys[name],)),
            [text for _, text in numbered(name)],
            np.loadtxt(folder / "scores" / name / "ave", ndmin=2) / 5,
        )
        for name in (folder / "docs" / "files").read_text(encoding="utf-8").split()
        if not name.startswith("#")
    ]


def saf(data: Path) -> list[Graded]:
    graded = []
    for path in sorted((data / "saf").glob("*.xml")):
        root = ElementTree.parse(path).getroot()
        key = tuple((entry.text or "").strip() for entry in root.iter("referenceAnswer"))
        answers = [(one.findtext("response", "").strip(), one.findtext("score")) for one in root.iter("studentAnswer")]
        answers = [(text, score) for text, score in answers if not _NO_ANSWER.fullmatch(text)]
        scores = np.array([[score] for _, score in answers], float)
        question = Question(root.findtext("questionText", ""), key)
        graded.append(Graded(path.stem, question, [text for text, _ in answers], scores))
    return graded


def menini(data: Path) -> list[Graded]:
    return table(data / "menini" / "answers.csv", "it")


def italian_safety(data: Path) -> list[Graded]:
    """The corpus has a row for each answer and rubric concept; `label` is the same on all of an answer's rows."""
    columns = json.loads((data / "italian-safety" / "dataset_train.json").read_text(encoding="utf-8"))
    rows = {answer: row for row, answer in columns["iAnswerId"].items()}.values()
    fields = ("sQuestion", "sDefaultAnswer", "tAnswer", "label")
    return _by_question([tuple(str(columns[field][row]) for field in fields) for row in rows], "it")


def opposites(data: Path, language: Language) -> list[Graded]:
    return table(data / "opposites" / f"{language}.csv", language)


def written(name: str, language: Language) -> list[Graded]:
    """Model-written and model-labelled: "training", "key-training", "development" or "test"."""
    graded = []
    for number, block in enumerate(_written_blocks(name, language), 1):
        parts = defaultdict(list)
        for line in block.split("\n"):
            sign, _, texts = line.partition(" ")
            parts[sign] += texts.split(" | ")
        question = Question(parts["?"][0], tuple(parts["="]), language)
        scores = np.array([[1.0]] * len(parts["+"]) + [[0.0]] * len(parts["-"]))
        graded.append(Graded(f"{language}-{number}", question, parts["+"] + parts["-"], scores))
    return graded


def written_with_evasions(language: Language) -> list[Graded]:
    """The training questions, each also with the next few of the model-written replies that answer nothing."""
    (block,) = _written_blocks("evasions", language)
    evasions = cycle(block.split("\n"))
    graded = []
    for one in written("training", language) + written("key-training", language):
        texts = [*one.texts, *islice(evasions, EVASIONS)]
        graded.append(replace(one, texts=texts, scores=np.vstack([one.scores, np.zeros((EVASIONS, 1))])))
    return graded


def _written_blocks(name: str, language: Language) -> list[str]:
    path = Path(__file__).with_name("written") / f"{name}-{language}.txt"
    _legend, *blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return blocks


def stsb(data: Path, language: Language) -> list[tuple[str, str, float]]:
    """Sentence pairs of the training split, with their similarity from 0 to 1."""
    with (data / "stsb" / f"stsb-{language}-train.csv").open(encoding="utf-8", newline="") as file:
        return [(first, second, float(score) / 5) for first, second, score in csv.reader(file)]


def table(path: Path, language: Language) -> list[Graded]:
    """A CSV file with the columns question, key, answer and gold."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [(row["question"], row["key"], row["answer"], row["gold"]) for row in csv.DictReader(file)]
    return _by_question(list(rows), language)


def _by_question(rows: list[tuple[str, ...]], language: Language) -> list[Graded]:
    answers = defaultdict(list)
    for prompt, key, text, score in rows:
        answers[Question(prompt, (key,), language)].append((text, float(score)))
    return [
        Graded(str(number), question, [text for text, _ in own], np.array([[score] for _, score in own]))
        for number, (question, own) in enumerate(answers.items(), 1)
    ]
