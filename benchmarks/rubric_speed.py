"""Processor time with a rubric, on one thread."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.ticked import Ticked
from nlp import Criterion, Engine, RubricAnswer
from nlp.models import ENCODER, ENTAILMENT
from nlp.rubrics.guide import answers_to_ask
from nlp.rubrics.results import rubric_results

PARAGRAPHS = 100
ITEMS = 4
# The baseline is timed on this many of its pairs, evenly spaced by length, and scaled up.
BASELINE_SAMPLE = 32
REPEATS = 5


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def paragraphs(questions: Sequence[Ticked], baseline: Path | None) -> Iterator[str]:
    """No question has 100 answers, so they come from the two whose answers are longest, each with its own items."""
    fit = [one for one in questions if len(one.rubric) >= ITEMS]
    longest = sorted(fit, key=lambda one: -np.mean([len(text) for text in one.texts]))[:2]
    classes = [(one.question, one.texts[: PARAGRAPHS // 2], one.rubric[:ITEMS]) for one in longest]
    with tempfile.TemporaryDirectory() as scratch:
        engine = Engine(cache_dir=Path(scratch), threads=1)
        engine.read_passages(longest[0].question, ["load the models"]).find(Criterion.item("load the models"))

        def grade(added: str = "") -> None:
            for question, texts, (first, *others) in classes:
                rubric = [Criterion.item(first.levels[0].statement + added), *others]
                reader = engine.read_passages(question, texts)
                guides = [reader.find(item).guide for item in rubric]
                rubric_results(rubric, guides, [RubricAnswer(text) for text in texts])

        ours = seconds(grade)
        words = np.mean([len(text.split()) for _, texts, _ in classes for text in texts])
        yield f"{PARAGRAPHS} paragraphs of {words:.0f} words, {ITEMS} items: {ours:.1f} s"
        yield f"Again, from the cache: {seconds(grade):.2f} s"
        yield f"With one item reworded: {seconds(partial(grade, ' in every case')):.1f} s"
    if baseline:
        pairs = [(text, item.levels[0].statement) for _, texts, items in classes for text in texts for item in items]
        theirs = _baseline_seconds(baseline, pairs)
        yield f"Transformers in fp32, every answer against every item: {theirs:.0f} s, {theirs / ours:.1f}x"


def _baseline_seconds(python: Path, pairs: list[tuple[str, str]]) -> float:
    """Only its entailment counts. It gets the pairs one at a time, so that a sample of all lengths isn't padded."""
    by_length = sorted(pairs, key=lambda pair: len("".join(pair)))
    middles = (np.arange(BASELINE_SAMPLE) + 0.5) * len(pairs) / BASELINE_SAMPLE
    sample = [by_length[int(middle)] for middle in middles]
    job = {"encoder": asdict(ENCODER), "entailment": asdict(ENTAILMENT["en"]), "texts": ["a"], "pairs": sample}
    script = Path(__file__).with_name("baseline.py")
    theirs = json.loads(subprocess.check_output([python, script], input=json.dumps(job | {"batch": 1}), text=True))
    return theirs["seconds"][1] * len(pairs) / len(sample)


def advice(engine: Engine, questions: Sequence[Ticked]) -> Iterator[str]:
    """150 answers: those of the two largest questions that have five items, against the items of the first."""
    first, second = sorted((one for one in questions if len(one.rubric) == 5), key=lambda one: -len(one.texts))[:2]
    texts = first.texts + second.texts
    reader = engine.read_passages(first.question, texts)
    guides = [reader.find(item).guide for item in first.rubric]
    for graded in (10, 75):
        ticks = [row % 2 for row in range(graded)]
        marks = dict(zip(guides[0].wordings, ticks, strict=False))
        answers = [RubricAnswer(text, (row % 2,) * 5 if row < graded else ()) for row, text in enumerate(texts)]
        works = {
            "the ticked item": partial(guides[0].advise, marks),
            "the answers to ask": partial(answers_to_ask, guides, [marks] * len(guides)),
            "everything": partial(rubric_results, first.rubric, guides, answers),
        }
        for name, work in works.items():
            median = np.median([seconds(work) for _ in range(REPEATS)])
            yield f"{len(texts)} answers, {graded} graded, {name}: {1000 * median:.1f} ms"
