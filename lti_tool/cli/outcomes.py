"""What `groupgrade grade` writes for the rows of one question, with a rubric or without."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lti_tool.files import Row
from lti_tool.files.output.results import Outcome
from nlp.rubrics.types import RubricAnswer
from nlp.types import Answer, Options, Question

if TYPE_CHECKING:
    from nlp.engine import Engine

Progress = Callable[[int, int], None]


def outcomes(engine: "Engine", question: Question, rows: list[Row], options: Options, tell: Progress) -> list[Outcome]:
    if rows[0].rubric:
        return _by_rubric(engine, question, rows, options, tell)
    results = engine.analyse(question, [Answer(row.answer, row.score) for row in rows], options, tell).results
    return [
        Outcome(one.cluster, one.subcluster, one.p_pass, one.suggestion, one.ask_rank, one.score) for one in results
    ]


def _by_rubric(
    engine: "Engine", question: Question, rows: list[Row], options: Options, tell: Progress
) -> list[Outcome]:
    """The rubric takes the key's place, which spares judging every whole answer."""
    from nlp.rubrics.results import rubric_results  # It loads NumPy, which help need not wait for.

    rubric = rows[0].rubric

    def report(items_done: int, share: float) -> None:
        tell(int(len(rows) * (items_done + share) / len(rubric)), len(rows))

    reader = engine.read_passages(question, [row.answer for row in rows])
    guides = [reader.find(item, partial(report, number)).guide for number, item in enumerate(rubric)]
    results = rubric_results(rubric, guides, [RubricAnswer(row.answer, row.ticks) for row in rows], options)
    found = [Outcome(None, None, one.p_pass, one.suggestion, one.ask_rank, one.score, one.hints) for one in results]
    if options.pipeline == "groups":
        grouped = engine.analyse(replace(question, key=()), [Answer(row.answer) for row in rows], options).results
        found = [
            replace(outcome, cluster=result.cluster, subcluster=result.subcluster)
            for outcome, result in zip(found, grouped, strict=True)
        ]
    return [_with_own_score(outcome, row.score, options) for outcome, row in zip(found, rows, strict=True)]


def _with_own_score(outcome: Outcome, score: float | None, options: Options) -> Outcome:
    if score is None:
        return outcome
    passed = options.is_pass(score)
    return replace(outcome, score=score, p_pass=float(passed), suggestion="pass" if passed else "fail")
