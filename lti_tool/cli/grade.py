"""`groupgrade grade`: the engine on a file, with no LMS, database or queue."""

import io
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, get_args

import click
from tqdm import tqdm

from lti_tool.cli import BadInput
from lti_tool.cli.outcomes import outcomes
from lti_tool.files import Row, Sheet, read_answers
from lti_tool.files.errors import excerpt
from lti_tool.files.limits import MAX_ANSWER_CHARS, MAX_FILE_BYTES
from lti_tool.files.output.csv_output import write_csv
from lti_tool.files.output.destination import whole_file
from lti_tool.files.output.results import Outcome, result_table
from lti_tool.files.reader import File
from lti_tool.files.reports.attempts import Choice
from lti_tool.markers import attached_to
from nlp.detection import detect_language
from nlp.models import ModelError
from nlp.types import Language, Options, Pipeline, Question

_STANDARD_STREAM = Path("-")
_LINES_NAMED = 10
_TOO_LONG = f"the answer has more than {MAX_ANSWER_CHARS:,} characters"
_ATTACHED = {"picture": "the answer has a picture", "file": "the student handed in a file"}
_LANGUAGE_NAMES = {"en": "English", "it": "Italian"}


@click.command()
@click.argument("file", type=click.Path(readable=False, allow_dash=True, path_type=Path))
@click.option("--language", type=click.Choice(get_args(Language)), help="Default: told from each question's answers.")
@click.option(
    "--pipeline",
    type=click.Choice(get_args(Pipeline)),
    default="groups",
    show_default=True,
    help="Group the answers, or only suggest pass or fail.",
)
@click.option("--no-key", is_flag=True, help="Ignore the file's accepted answers.")
@click.option("--all-questions", is_flag=True, help="Also take what seems to be no written question.")
@click.option(
    "--attempts",
    type=click.Choice(get_args(Choice)),
    default="last",
    show_default=True,
    help="Which of a student's finished attempts at a quiz to take.",
)
@click.option(
    "--worksheet",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="The grading worksheet that goes with a Moodle submissions archive. It adds emails and leaves out drafts.",
)
@click.option(
    "--output",
    type=click.Path(readable=False, allow_dash=True, path_type=Path),
    default="-",
    metavar="FILE",
    help="Write the CSV here instead of to standard output.",
)
def grade(
    file: Path,
    language: Language | None,
    pipeline: Pipeline,
    no_key: bool,
    all_questions: bool,
    attempts: Choice,
    worksheet: Path | None,
    output: Path,
) -> None:
    """Group a file's answers and suggest grades.

    FILE is Moodle's Responses report, grading worksheet or submissions archive, Canvas's Student Analysis or
    submissions archive, a table with a column per question, or a plain table; - is standard input.

    A plain table needs a column named answer, and may have question, student, key
    (accepted answers, one per line), score (your own grades, from 0 to 1), rubric (items such as "The window is halved
    [2]", one per line) and ticks (your own: y, n or ? for each item).

    The output is CSV with a row per answer, plus cluster, subcluster, p_pass, suggestion, ask_rank, suggested_score,
    p_items and suggested_ticks.
    """
    companion = _read(worksheet) if worksheet else None
    sheet = read_answers(*_read(file), companion=companion, with_key=not no_key, attempts=attempts)
    if not all_questions:
        _leave_out_optional(sheet)
    _check_output(output, worksheet or file)
    _check_output(output, file)
    # Opened first, so that a place that can't be written to is refused before the long work.
    with _opened(output) as stream:
        _report(sheet)
        try:
            results = _analyse(sheet, language, Options(pipeline=pipeline))
        except (ModelError, OSError) as error:
            raise click.ClickException(str(error)) from error
        write_csv(stream, result_table(sheet, results))


def _read(file: Path) -> File:
    name = "Standard input" if file == _STANDARD_STREAM else file.name
    try:
        with click.open_file(file, "rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1), name
    except OSError as error:
        raise BadInput(f"{file} can't be read: {error.strerror}.") from error


def _leave_out_optional(sheet: Sheet) -> None:
    left_out = [f"“{excerpt(prompt)}”" for prompt in sheet.by_question() if prompt in sheet.optional]
    sheet.drop_optional()
    if not sheet.rows:
        raise BadInput("No question of this file seems to have written answers. --all-questions takes them anyway.")
    if left_out:
        click.echo(f"Left out as no written question, unless you give --all-questions: {_some(left_out)}", err=True)


def _report(sheet: Sheet) -> None:
    for warning in sheet.warnings:
        click.echo(warning["template"] % warning["values"], err=True)
    lines = defaultdict(list)
    for row in sheet.left_out:
        lines[row.reason].append(str(row.line))
    for reason, numbers in lines.items():
        click.echo(f"Left out, line {_some(numbers)}: {reason}", err=True)


def _some(lines: list[str]) -> str:
    more = f" and {len(lines) - _LINES_NAMED} more" if len(lines) > _LINES_NAMED else ""
    return ", ".join(lines[:_LINES_NAMED]) + more


def _check_output(output: Path, file: Path) -> None:
    if output.suffix.lower() in {".xlsx", ".xls", ".ods"}:
        raise BadInput(f"The output is CSV, which a spreadsheet won't open as {output.name}. End its name in .csv.")
    if _STANDARD_STREAM not in (output, file) and output.is_file() and output.samefile(file):
        raise BadInput(f"{output} is the input file. Give --output another name.")


@contextmanager
def _opened(output: Path) -> Iterator[TextIO]:
    try:
        if output == _STANDARD_STREAM:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            yield sys.stdout
            sys.stdout.flush()
        else:
            with whole_file(output) as stream:
                yield stream
    except BrokenPipeError:
        raise  # Click ends quietly when the reader has seen enough.
    except OSError as error:
        name = "Standard output" if output == _STANDARD_STREAM else output
        raise BadInput(f"{name} can't be written: {error.strerror}.") from error


def _analyse(sheet: Sheet, language: Language | None, options: Options) -> dict[Row, Outcome]:
    """Answers that are set aside have no result."""
    # These take most of the start-up time, which help and a refused file need not wait for.
    from lti_tool.engines import engine_for
    from lti_tool.settings import Settings

    settings = Settings()
    engine = engine_for(settings, settings.cache_dir)
    questions = sheet.by_question()
    file_language = language or detect_language([row.answer for row in sheet.rows], " ".join(questions)) or "en"
    results: dict[Row, Outcome] = {}
    for number, (prompt, every_row) in enumerate(questions.items(), 1):
        rows = _readable(every_row)
        if not rows:
            continue
        key = rows[0].key
        spoken = language or detect_language([row.answer for row in rows], prompt, key) or file_language
        click.echo(f"Question {number} of {len(questions)}, {_LANGUAGE_NAMES[spoken]}, answers: {len(rows)}", err=True)
        if rows[0].rubric and any(row.score is not None for row in rows):
            click.echo("With a rubric the model learns from ticks. A score holds only for its own row.", err=True)
        with _progress_bar(len(rows)) as progress:
            found = outcomes(engine, Question(prompt, key, spoken), rows, options, progress)
        results.update(zip(rows, found, strict=True))
    return results


@contextmanager
def _progress_bar(answers: int) -> Iterator[Callable[[int, int], None]]:
    """Drawn only on a terminal."""
    with tqdm(total=answers, bar_format="{l_bar}{bar}| {elapsed}", leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.update(done - bar.n)

        yield advance


def _readable(rows: list[Row]) -> list[Row]:
    """The rows that the engine can judge. The others are reported."""
    readable = []
    set_aside = defaultdict(list)
    for row in rows:
        if reason := _why_unreadable(row.answer):
            set_aside[reason].append(str(row.line))
        else:
            readable.append(row)
    for reason, lines in set_aside.items():
        click.echo(f"Line {_some(lines)}: {reason}. It is left ungrouped and unsure, for you to read.", err=True)
    return readable


def _why_unreadable(answer: str) -> str | None:
    if len(answer) > MAX_ANSWER_CHARS:
        return _TOO_LONG
    attached = attached_to(answer)
    return _ATTACHED.get(attached) if attached else None
