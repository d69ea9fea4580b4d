"""Print the tables of docs/rubrics.md, or refit its weights: python -m benchmarks.rubrics DATA [PARTS]"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks import corpora, rubric_effort, rubric_points, rubric_speed
from benchmarks.rubric_fit import examples_of, fit, left_out_guides, training_questions
from benchmarks.ticked import key_as_item, rubrics
from nlp import Engine
from nlp.arrays import one_thread
from nlp.models import ENTAILMENT
from nlp.rubrics.weights import ship
from nlp.running.inference import Inference

TABLES = ("ticks", "opposites", "groups", "proposals", "speed")


def lines(part: str, data: Path, cache_dir: Path, baseline: Path | None) -> Iterator[str]:
    engine = Engine(cache_dir=cache_dir, threads=1)
    inference = Inference(None, cache_dir, 1)
    questions = rubrics(data)
    training = training_questions(data)
    match part:
        case "fit":
            examples = list(examples_of(training, inference))
            ship({language: fit(examples, language, inference) for language in ENTAILMENT})
        case "ticks":
            guided = left_out_guides(questions, training, inference)
            yield from rubric_effort.ticks_table(guided)
            yield from rubric_effort.thresholds_table(guided)
            yield from rubric_effort.sureness_table(guided)
            yield from rubric_effort.calibration_table(guided)
            yield from rubric_effort.grades_table(guided)
        case "opposites":
            for language in ("en", "it"):
                opposites = key_as_item(language, corpora.written("test", language))
                yield from rubric_effort.sureness_table(left_out_guides(opposites, training, inference), [0])
        case "groups":
            yield from rubric_points.groups_table(engine, left_out_guides(questions, training, inference))
        case "proposals":
            yield from rubric_points.proposals_table(engine, inference, questions)
        case "speed":
            yield from rubric_speed.paragraphs(questions, baseline)
            yield from rubric_speed.advice(engine, questions)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice([*TABLES, "fit"]))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
@click.option("--baseline", type=click.Path(path_type=Path), help="A Python that has sentence-transformers.")
def main(data: Path, parts: tuple[str, ...], cache_dir: Path | None, baseline: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch, one_thread():
        for part in parts or TABLES:
            for line in lines(part, data, cache_dir or Path(scratch), baseline):
                click.echo(line)
            click.echo()


if __name__ == "__main__":
    main()
