"""Print the quality tables of docs/results.md and draw its effort curves: python -m benchmarks.quality DATA"""

import tempfile
from pathlib import Path

import click

from benchmarks.effort import decisions, grouping, kappa
from benchmarks.from_key import left_out
from benchmarks.marks import whole_grades
from benchmarks.menini import svm
from benchmarks.suggestions import suggestions
from nlp import Engine
from nlp.running.inference import Inference

MEASURES = {one.__name__: one for one in (whole_grades, left_out, grouping, decisions, kappa, suggestions, svm)}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("measures", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(data: Path, measures: tuple[str, ...], cache_dir: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cache_dir = cache_dir or Path(scratch)
        engine = Engine(cache_dir=cache_dir, threads=1)
        inference = Inference(None, cache_dir, 1)
        for name in measures or MEASURES:
            for line in MEASURES[name](engine, inference, data):
                click.echo(line)
            click.echo()


if __name__ == "__main__":
    main()
