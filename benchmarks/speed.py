"""Time the engine on one thread, in processor seconds: python -m benchmarks.speed DATA [--baseline PYTHON]"""

import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import corpora
from benchmarks.corpora import Graded
from nlp import Answer, Engine
from nlp.guide import Guide
from nlp.judging.entailment import EXCERPT_WORDS
from nlp.models import ENCODER, ENTAILMENT, REVIEWER, Model
from nlp.running.inference import Inference

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def against_baseline(graded: Graded, judge: Model, python: Path) -> None:
    """Both sides get the same distinct texts and pairs, sorted by length so that the baseline pads little."""
    texts = sorted(set(graded.texts[:200]), key=lambda text: (len(text), text))
    pairs = [(text, graded.question.key[0]) for text in texts]
    job = {"encoder": asdict(ENCODER), "entailment": asdict(judge), "texts": texts, "pairs": pairs}
    script = Path(__file__).with_name("baseline.py")
    theirs = json.loads(subprocess.check_output([python, script], input=json.dumps(job), text=True))

    inference = Inference(None, None, 1)
    # The models load before the clock starts.
    inference.embed(texts[:1])
    inference.entail(judge, pairs[:1])
    vectors, encoding = timed(lambda: inference.embed(texts))
    probabilities, entailing = timed(lambda: inference.entail(judge, pairs))
    cosine = (vectors * theirs["vectors"]).sum(axis=1).min()
    agreement = (probabilities.argmax(axis=1) == np.argmax(theirs["probabilities"], axis=1)).mean()
    ratios = np.divide(theirs["seconds"], [encoding, entailing])
    click.echo(f"Encoder: {len(texts) / encoding:.0f} texts/s, {ratios[0]:.1f}x, lowest cosine {cosine:.4f}")
    click.echo(f"{judge.name}: {len(pairs) / entailing:.0f} pairs/s, {ratios[1]:.1f}x, same label {agreement:.1%}")


def one_question(graded: Graded) -> None:
    answers = [Answer(text) for text in graded.texts]
    for name, question in (("no key", replace(graded.question, key=())), ("with a key", graded.question)):
        with tempfile.TemporaryDirectory() as scratch:
            analyse = partial(Engine(cache_dir=Path(scratch), threads=1).analyse, question)
            analyse([Answer("load the models")])
            analysis, first = timed(partial(analyse, answers))
            _, again = timed(partial(analyse, answers))
        click.echo(f"{len(answers)} answers, {name}: {first:.1f} s, then {again:.2f} s from the cache")
    one_decision(analysis.guide)


def paragraphs(data: Path) -> None:
    """SAF's questions with the longest answers: one against a model answer, and one against a key of a sentence."""
    by_length = sorted(corpora.saf(data), key=lambda graded: -len(" ".join(graded.texts)))
    with_short_key = next(graded for graded in by_length if len(graded.question.key[0].split()) <= EXCERPT_WORDS)
    engine = Engine(threads=1)
    engine.analyse(with_short_key.question, [Answer("load the models")])
    for graded in (by_length[0], with_short_key):
        _, seconds = timed(partial(engine.analyse, graded.question, [Answer(text) for text in graded.texts]))
        words = np.mean([len(text.split()) for text in graded.texts])
        key_words = len(graded.question.key[0].split())
        click.echo(f"{len(graded.texts)} answers of {words:.0f} words, a key of {key_words}: {seconds:.1f} s")


def long_answer(graded: Graded) -> None:
    """The longest answer that the tool takes, against 50 key entries, beside one a tenth as long."""
    question = replace(graded.question, key=tuple(dict.fromkeys(graded.texts))[:50])
    analyse = partial(Engine(threads=1).analyse, question)
    analyse([Answer("load the models")])
    for length in (2_000, 20_000):
        _, seconds = timed(partial(analyse, [Answer(". ".join(graded.texts)[:length])]))
        click.echo(f"One answer of {length} characters, 50 key entries: {seconds:.1f} s")


def large_classes(graded: Graded) -> None:
    """Made-up classes, 40% distinct, by joining the halves of two real answers."""
    engine = Engine(threads=1)
    rng = np.random.default_rng(0)
    engine.analyse(graded.question, [Answer("load the models")])
    words = [text.split() for text in graded.texts]
    for size in (10_000, 100_000):
        distinct: dict[str, None] = {}
        while len(distinct) < 0.4 * size:
            first, second = (words[index] for index in rng.integers(len(words), size=2))
            distinct[" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :])] = None
        texts = list(distinct)
        answers = [Answer(texts[index % len(texts)]) for index in range(size)]
        analysis, seconds = timed(partial(engine.analyse, graded.question, answers))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts in KiB.
        click.echo(f"{size} answers: {seconds:.0f} s, peak memory {peak:.1f} GB")
        one_decision(analysis.guide)


def one_decision(guide: Guide) -> None:
    for graded in (20, len(guide.wordings) // 2):
        marks = {wording: row % 2 for row, wording in enumerate(guide.wordings[:graded])}
        seconds = min(timed(partial(guide.advise, marks, {0: 0, 1: 1}))[1] for _ in range(5))
        click.echo(f"  advice after {graded} of {len(guide.wordings)} wordings: {1000 * seconds:.0f} ms")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--baseline", type=click.Path(path_type=Path), help="A Python that has sentence-transformers.")
@click.option("--large", is_flag=True, help="Time only classes of 10,000 and 100,000.")
@click.option("--with-key", is_flag=True, help="Give those a key, which takes six times as long.")
def main(data: Path, baseline: Path | None, large: bool, with_key: bool) -> None:
    graded = next(graded for graded in corpora.powergrading(data) if graded.name == "3")
    with threadpool_limits(1):
        if large:
            large_classes(graded if with_key else replace(graded, question=replace(graded.question, key=())))
            return
        if baseline:
            for judge in (ENTAILMENT["en"], REVIEWER):
                against_baseline(graded, judge, baseline)
        one_question(graded)
        paragraphs(data)
    long_answer(graded)


if __name__ == "__main__":
    main()
