"""Answers in, groups and suggestions out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nlp import groups, summaries
from nlp.inference import Inference
from nlp.key import consult_key
from nlp.metric import Metric
from nlp.models import ENCODER, ENTAILMENT
from nlp.tally import BLANK, Tally
from nlp.texts import read_texts
from nlp.types import Analysis, Answer, Cluster, Options, Question, Result
from nlp.verdicts import Verdicts, judge
from nlp.weights import shipped_weights
from nlp.wording import wording_of

# With a key, the encoder takes about this share of the time and entailment the rest.
_ENCODER_SHARE = 0.06


class Engine:
    """Models load on first use and stay loaded, so keep one engine for the life of a process."""

    def __init__(
        self, models_dir: Path | None = None, cache_dir: Path | None = None, threads: int | None = None
    ) -> None:
        """`models_dir` defaults to the user's cache folder. With a `cache_dir`, model outputs are kept on disk."""
        self._inference = Inference(models_dir, cache_dir, threads)
        self._weights = shipped_weights()
        self.model_version = f"{ENCODER.revision[:8]}-{ENTAILMENT.revision[:8]}-{self._weights.digest}"

    def analyse(
        self,
        question: Question,
        answers: Sequence[Answer],
        options: Options = Options(),  # noqa: B008 (it is frozen)
        progress: Callable[[int, int], None] | None = None,
    ) -> Analysis:
        """Group and judge the answers to one question. Their order has no effect on any answer's result.

        `progress(done, total)` counts answers. It is called every few seconds, and last with `done == total`.
        Raises `nlp.models.ModelError` when a model can't be had.
        """

        def report(start: float, end: float, share: float) -> None:
            if progress:
                progress(int(len(answers) * (start + (end - start) * share)), len(answers))

        report(0, 0, 0)
        tally = Tally(answers, options.pass_threshold)
        has_key = any(map(wording_of, question.key))
        encoded = _ENCODER_SHARE if has_key else 0.98
        texts = read_texts(question, tally.wordings, self._inference, lambda share: report(0, encoded, share))
        evidence = consult_key(texts, self._inference, self._weights.key, lambda share: report(encoded, 0.98, share))
        metric = Metric(texts, self._weights.metric, evidence.axes)
        verdicts = judge(tally, metric, evidence, options)
        layout = _lay_out(tally, metric, options) if options.pipeline == "groups" and answers else None

        informed = has_key or any(passed is not None for passed in tally.passed)
        results = []
        ask_ranks = dict(verdicts.ask_ranks)
        for answer, row, passed in zip(answers, tally.rows, tally.passed, strict=True):
            result = _verdict(verdicts, row, passed) if informed else Result(None, None, None, "unsure", None, 1, None)
            if row in ask_ranks and answer.text == tally.shown[row]:
                result = replace(result, ask_rank=ask_ranks.pop(row))
            if layout:
                cluster, subcluster = answer.group or layout.group[row]
                result = replace(result, cluster=cluster, subcluster=subcluster, typicality=layout.typicality[row])
            results.append(result)
        clusters = layout.describe(tally, results) if layout else []
        report(1, 1, 1)
        return Analysis(results, clusters, self.model_version)


def _verdict(verdicts: Verdicts, row: int, passed: bool | None) -> Result:
    nearest = None if row == BLANK else verdicts.nearest[row]
    if passed is not None or row == BLANK:
        return Result(None, None, float(bool(passed)), "pass" if passed else "fail", None, 1, nearest)
    return Result(None, None, verdicts.p_pass[row], verdicts.suggestions[row], None, 1, nearest)


@dataclass(frozen=True)
class _Layout:
    """Groups and typicalities by row, BLANK included."""

    group: dict[int, groups.Group]
    typicality: dict[int, float]
    clusters: dict[int, Cluster]
    misfit_cluster: int

    def describe(self, tally: Tally, results: list[Result]) -> list[Cluster]:
        # A cluster may hold only blanks, or only answers whose wording is also in an earlier cluster.
        rows = dict(sorted((result.cluster or 0, row) for result, row in zip(results, tally.rows, strict=True)))
        return [
            self.clusters.get(number) or Cluster(number, tally.shown[row].strip(), (), number == self.misfit_cluster)
            for number, row in rows.items()
        ]


def _lay_out(tally: Tally, metric: Metric, options: Options) -> _Layout:
    counts = tally.counts
    if tally.groups:
        settled = np.array([tally.groups.get(row, (0, 0)) for row in range(len(counts))], int).reshape(-1, 2)
        made = groups.extend_groups(metric, counts, options, settled, tally.groups.get(BLANK))
    else:
        made = groups.form_groups(metric, counts, options, BLANK in tally.shown)
    clusters = {}
    for number, words in summaries.telling_words(metric.texts, counts, made.numbers[:, 0]).items():
        centre = summaries.centre(metric, counts, np.flatnonzero(made.numbers[:, 0] == number))
        clusters[number] = Cluster(number, tally.shown[centre], words, number == made.misfit_cluster)
    return _Layout(
        group={row: tuple(group) for row, group in enumerate(made.numbers.tolist())} | {BLANK: made.blank},
        typicality=dict(enumerate(summaries.typicalities(metric, counts, made.numbers).tolist())) | {BLANK: 1},
        clusters=clusters,
        misfit_cluster=made.misfit_cluster,
    )
