"""Reproduce every figure of docs/results.md: python -m benchmarks.results DATA [--baseline PYTHON]"""

from pathlib import Path

import click

from benchmarks import quality, speed


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--baseline", type=click.Path(path_type=Path), help="A Python that has sentence-transformers.")
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
@click.pass_context
def main(context: click.Context, data: Path, baseline: Path | None, cache_dir: Path | None) -> None:
    # Speed comes first, because it reports the peak memory of the whole process.
    context.invoke(speed.main, data=data, large=True)
    context.invoke(speed.main, data=data, large=True, with_key=True)
    context.invoke(speed.main, data=data, baseline=baseline)
    context.invoke(quality.main, data=data, measures=(), cache_dir=cache_dir)


if __name__ == "__main__":
    main()
