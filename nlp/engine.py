"""Answers in, groups and suggestions out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from nlp.arrays import Array, commonest, one_thread
from nlp.grouping import groups, summaries
from nlp.grouping.consensus import Consensus
from nlp.grouping.metric import Metric, wording_axes
from nlp.guide import Guide
from nlp.judging.key import KeyEvidence, weigh_key
from nlp.judging.key_features import key_features
from nlp.learning.space import LANDMARKS, Space
from nlp.reading.tally import BLANK, Tally
from nlp.reading.wording import wording_of
from nlp.running.inference import Inference, part_of
from nlp.running.texts import Texts, read_texts
from nlp.types import Analysis, Answer, Cluster, Options, OutputStore, Question, Result, Suggestion, Tagger
from nlp.version import model_version
from nlp.weights import shipped_weights

Progress = Callable[[int, int], None]

# With a key, the encoder takes about this share of the time and entailment the rest.
_ENCODER_SHARE = 0.06
# The models take about this share of an analysis.
_MODELS_SHARE = 0.98
# The key's probabilities are kept this far from 0 and 1, where a probit is infinite.
_LEAST_PROBABILITY = 1e-4


class Engine:
    """Models load on first use and stay loaded, so keep one engine for the life of a process. Threads may share it."""

    def __init__(
        self,
        models_dir: Path | None = None,
        cache_dir: Path | None = None,
        threads: int | None = None,
        vectors: Path | None = None,
        tagger: Tagger = "simple",
    ) -> None:
        """`models_dir` defaults to the user's cache folder. With a `cache_dir`, model outputs are kept on disk.

        `vectors` is a fastText .bin file, or a folder of them, to use in place of the sentence encoder.
        """
        self._inference = Inference(models_dir, cache_dir, threads, vectors, tagger)
        self._weights = shipped_weights()
        self.model_version = model_version(vectors, tagger)

    def analyse(
        self,
        question: Question,
        answers: Sequence[Answer],
        options: Options = Options(),  # noqa: B008 (it is frozen)
        progress: Progress | None = None,
        store: OutputStore | None = None,
    ) -> Analysis:
        """Group and judge the answers to one question. Their order has no effect on any answer's result.

        `progress(done, total)` counts answers. It is called every few seconds, and last with `done == total`.
        With a `store`, model outputs are kept there and nowhere else.
        Raises `nlp.models.ModelError` when a model can't be had.
        """
        tally = Tally(answers, options)
        with one_thread():
            texts, features = self._read(question, tally, store, progress)
            analysis = self._analyse(answers, tally, texts, features, options)
        if progress:
            progress(len(answers), len(answers))
        return analysis

    def _analyse(
        self, answers: Sequence[Answer], tally: Tally, texts: Texts, features: dict[str, Array], options: Options
    ) -> Analysis:
        metric = Metric(texts, self._weights.metric)
        consensus = Consensus.of(metric, tally.counts)
        if features:
            evidence = weigh_key(texts, features, consensus.support, self._weights)
        else:
            evidence = KeyEvidence.without_key(texts)
        metric = replace(metric, axes=evidence.axes + consensus.axes + wording_axes(texts))
        guide = _guide(tally, metric, evidence)
        results = _judge(answers, tally, guide, options)
        clusters: list[Cluster] = []
        if options.pipeline == "groups" and answers:
            results, clusters = _group(answers, results, tally, metric, options)
        return Analysis(results, clusters, self.model_version, guide if answers else None)

    def read(
        self, question: Question, texts: Sequence[str], store: OutputStore, progress: Progress | None = None
    ) -> None:
        """Do the model work for some of a question's answers, so that `analyse` finds it in `store`.

        That leaves only the wordings whose spelling the whole class mends in another way than these texts do.
        """
        with one_thread():
            self._read(question, Tally([Answer(text) for text in texts], Options()), store, progress)
        if progress:
            progress(len(texts), len(texts))

    def _read(
        self, question: Question, tally: Tally, store: OutputStore | None, progress: Progress | None
    ) -> tuple[Texts, dict[str, Array]]:
        """Return the texts and, if there is a key, their features against it."""

        total = len(tally.rows)

        def report(share: float) -> None:
            if progress:
                progress(int(total * share), total)

        report(0)
        inference = self._inference.using(store)
        has_key = any(map(wording_of, question.key))
        encoded = _ENCODER_SHARE if has_key else _MODELS_SHARE
        texts = read_texts(question, tally.wordings, inference, part_of(report, 0, encoded))
        if not texts.key or not texts.size:
            return texts, {}
        return texts, key_features(texts, inference, part_of(report, encoded, _MODELS_SHARE))


def _group(
    answers: Sequence[Answer], results: list[Result], tally: Tally, metric: Metric, options: Options
) -> tuple[list[Result], list[Cluster]]:
    """Return the results with their groups, and the clusters' descriptions."""
    if tally.groups:
        made = groups.extend_groups(metric, tally.counts, options, tally.groups)
    else:
        made = groups.form_groups(metric, tally.counts, options, blanks=BLANK in tally.shown)
    group_of = {row: tuple(group) for row, group in enumerate(made.numbers.tolist())}
    group_of[BLANK] = made.blank
    placed = [answer.group or group_of[row] for answer, row in zip(answers, tally.rows, strict=True)]
    typicalities = summaries.typicalities(metric, tally.rows, placed)
    grouped = [
        replace(result, cluster=cluster, subcluster=subcluster, typicality=typicality)
        for result, (cluster, subcluster), typicality in zip(results, placed, typicalities, strict=True)
    ]
    return grouped, summaries.describe(metric, tally, placed, made.misfit_cluster)


def _guide(tally: Tally, metric: Metric, evidence: KeyEvidence) -> Guide:
    rows = np.arange(len(tally.wordings))
    shown = [tally.shown[row] for row in rows.tolist()] + metric.texts.key
    metric = replace(metric, axes=metric.axes + evidence.word_axes)
    return Guide(
        wordings=tally.wordings,
        shown=shown,
        blanks=tally.rows.count(BLANK),
        counts=tally.counts,
        prior=ndtri(np.clip([evidence.p_pass, evidence.p_plain], _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)),
        suspect=evidence.suspect,
        space=Space.of(metric.distances, len(shown), commonest(rows, tally.counts, LANDMARKS)),
    )


def _judge(answers: Sequence[Answer], tally: Tally, guide: Guide, options: Options) -> list[Result]:
    """Return results without groups."""
    verdicts = guide.judge(tally.share_passed, options)
    informed = guide.has_key or any(passed is not None for passed in tally.passed)
    ranks = {row: rank for rank, row in enumerate(verdicts.ask, 1)}
    results = []
    for answer, row, passed in zip(answers, tally.rows, tally.passed, strict=True):
        rank = ranks.pop(row, None) if answer.text == tally.shown[row] else None
        nearest = None if row == BLANK else verdicts.nearest[row]
        p_pass: float | None
        suggestion: Suggestion
        if not informed:
            p_pass = None
            suggestion = "unsure"
            nearest = None
        elif passed is not None or row == BLANK:
            p_pass = 1.0 if passed else 0.0
            suggestion = "pass" if passed else "fail"
            rank = None
        else:
            p_pass = float(verdicts.p_pass[row])
            suggestion = verdicts.suggestions[row]
        results.append(
            Result(
                cluster=None,
                subcluster=None,
                p_pass=p_pass,
                suggestion=suggestion,
                ask_rank=rank,
                typicality=1,
                nearest=nearest,
                score=p_pass if answer.score is None else answer.score,
            )
        )
    return results
