"""Answers in, groups and suggestions out."""

from collections import Counter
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
from nlp.judging.reading_back import correction_features, shipped_correction
from nlp.judging.review import MOST_REVIEWED, review_features, without_review
from nlp.learning.learner import Kind
from nlp.learning.space import LANDMARKS, Space
from nlp.passfail.prior import with_svm
from nlp.reading.tally import BLANK, Tally
from nlp.reading.wording import wording_of
from nlp.rubrics.reader import RubricReader
from nlp.running.inference import Inference, Report, part_of
from nlp.running.texts import Texts, read_texts
from nlp.types import Analysis, Answer, Cluster, Options, OutputStore, Pipeline, Question, Result, Tagger
from nlp.version import model_version
from nlp.weights import shipped_weights

Progress = Callable[[int, int], None]
OnGroups = Callable[[Analysis], None]

# With a key, the encoder takes about this share of the time before the review, and entailment the rest.
_ENCODER_SHARE = 0.06
# A review takes about as long as all the other work on this many wordings.
_REVIEW_COST = 4
# The models take about this share of an analysis.
_MODELS_SHARE = 0.98
# The key's probabilities are kept this far from 0 and 1, where a probit is infinite.
_LEAST_PROBABILITY = 1e-4
_LEARNERS: dict[Pipeline, Kind] = {"groups": "gaussian-process", "passfail": "svm"}
_UNJUDGED = Result(
    cluster=None, subcluster=None, p_pass=None, suggestion="unsure", ask_rank=None, typicality=1, nearest=None
)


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
        *,
        grouped: bool = True,
        on_groups: OnGroups | None = None,
        on_better_groups: OnGroups | None = None,
    ) -> Analysis:
        """Group and judge the answers to one question. Their order has no effect on any answer's result.

        `progress(done, total)` counts answers. It is called every few seconds, and last with `done == total`.
        With a `store`, model outputs are kept there and nowhere else.
        With `grouped=False` the groups pipeline only judges.
        `on_groups` gets provisional groups before entailment begins, if there is a key. They have no suggestions.
        `on_better_groups` gets others after it, if there are claims to review.
        Raises `nlp.models.ModelError` when a model can't be had.
        """
        tally = Tally(answers, options)
        inference = self._inference.using(store)
        report = _counting(progress, len(answers))
        reading, reviewing = _stages(report, question, tally)
        grouped = grouped and options.pipeline == "groups" and bool(answers)
        with one_thread():
            texts = _read(question, tally, inference, reading)
            metric = Metric(texts, self._weights.metric)
            consensus = Consensus.of(metric, tally.counts)
            axes = consensus.axes + wording_axes(texts)

            def show_groups(receiver: OnGroups, key_axes: tuple[Array, ...] = ()) -> None:
                unjudged = [_UNJUDGED] * len(answers)
                early = _group(answers, unjudged, tally, replace(metric, axes=key_axes + axes), options)
                receiver(Analysis(*early, self.model_version))

            if on_groups and grouped and texts.key:
                show_groups(on_groups)
            features = _against_key(texts, inference, reading)
            if on_better_groups and grouped and features and features["is_claim"].any():
                unreviewed = features | without_review(texts.size)
                show_groups(on_better_groups, self._weigh(texts, unreviewed, consensus, inference, options).axes)
            if features:
                features |= _reviewed(texts, features, tally, inference, reviewing)
            evidence = self._weigh(texts, features, consensus, inference, options)
            metric = replace(metric, axes=evidence.axes + axes)
            guide = _guide(tally, metric, evidence, options)
            results = _judge(answers, tally, guide, options)
            clusters: list[Cluster] = []
            if grouped:
                results, clusters = _group(answers, results, tally, metric, options)
        report(1)
        return Analysis(results, clusters, self.model_version, guide if answers else None)

    def _weigh(
        self, texts: Texts, features: dict[str, Array], consensus: Consensus, inference: Inference, options: Options
    ) -> KeyEvidence:
        if not features:
            return KeyEvidence.without_key(texts)
        evidence = weigh_key(texts, features, consensus.support, self._weights)
        if options.pipeline == "passfail":
            return with_svm(evidence, texts, features | {"support": consensus.support}, inference)
        return evidence

    def read_passages(self, question: Question, texts: Sequence[str], store: OutputStore | None = None) -> RubricReader:
        """Read the answers to one question for grading with a rubric. `store` is as in `analyse`."""
        return RubricReader(question, texts, self._inference.using(store))

    def read(
        self, question: Question, texts: Sequence[str], store: OutputStore, progress: Progress | None = None
    ) -> None:
        """Do the model work for some of a question's answers, so that `analyse` finds it in `store`.

        That leaves what depends on the whole class: the review of its commonest wordings, and those whose spelling it
        mends in another way than these texts do.
        """
        tally = Tally([Answer(text) for text in texts], Options())
        inference = self._inference.using(store)
        report = _counting(progress, len(texts))
        reading = part_of(report, 0, _MODELS_SHARE)
        with one_thread():
            _against_key(_read(question, tally, inference, reading), inference, reading)
        report(1)


def _counting(progress: Progress | None, total: int) -> Report:
    """Return a report that tells `progress` a number of answers."""

    def report(share: float) -> None:
        if progress:
            progress(int(total * share), total)

    return report


def _stages(report: Report, question: Question, tally: Tally) -> tuple[Report, Report]:
    """Divide an analysis's report between the work on every wording and the review of some."""
    size = max(1, len(tally.wordings))
    reviews = min(size, MOST_REVIEWED) if _has_key(question) else 0
    border = _MODELS_SHARE * size / (size + _REVIEW_COST * reviews)
    return part_of(report, 0, border), part_of(report, border, _MODELS_SHARE)


def _has_key(question: Question) -> bool:
    return any(map(wording_of, question.key))


def _read(question: Question, tally: Tally, inference: Inference, report: Report) -> Texts:
    report(0)
    encoded = _ENCODER_SHARE if _has_key(question) else 1
    return read_texts(question, tally.wordings, inference, part_of(report, 0, encoded))


def _against_key(texts: Texts, inference: Inference, report: Report) -> dict[str, Array]:
    """Return the wordings' features against the key, or none without one."""
    if not texts.key or not texts.size:
        return {}
    return key_features(texts, inference, part_of(report, _ENCODER_SHARE, 1))


def _reviewed(
    texts: Texts, features: dict[str, Array], tally: Tally, inference: Inference, report: Report
) -> dict[str, Array]:
    """Return the features of the reviews. Reading back, where a language needs it, takes as long again."""
    border = 0.5 if shipped_correction(texts.question.language) else 1
    review = review_features(texts, features, tally.counts, inference, part_of(report, 0, border))
    return review | correction_features(texts, features | review, inference, part_of(report, border, 1))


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


def _guide(tally: Tally, metric: Metric, evidence: KeyEvidence, options: Options) -> Guide:
    rows = np.arange(len(tally.wordings))
    shown = [tally.shown[row] for row in rows.tolist()] + metric.texts.key
    metric = replace(metric, axes=metric.axes + evidence.word_axes)
    return Guide(
        kind=_LEARNERS[options.pipeline],
        wordings=tally.wordings,
        shown=shown,
        blanks=tally.rows.count(BLANK),
        counts=tally.counts,
        prior=ndtri(np.clip([evidence.p_pass, evidence.p_plain], _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)),
        prior_score=evidence.score,
        suspect=evidence.suspect,
        reasons=evidence.reasons,
        space=Space.of(metric.distances, len(shown), commonest(rows, tally.counts, LANDMARKS)),
        has_parts=evidence.has_parts,
    )


def _judge(answers: Sequence[Answer], tally: Tally, guide: Guide, options: Options) -> list[Result]:
    """Return results without groups."""
    verdicts = guide.judge(tally.share_passed, _commonest_scores(answers, tally), options)
    informed = guide.has_key or any(passed is not None for passed in tally.passed)
    ranks = {row: rank for rank, row in enumerate(verdicts.ask, 1)}
    results = []
    for answer, row, passed in zip(answers, tally.rows, tally.passed, strict=True):
        rank = ranks.pop(row, None) if answer.text == tally.shown[row] else None
        nearest = None if row == BLANK else verdicts.nearest[row]
        if not informed:
            result = replace(_UNJUDGED, ask_rank=rank)
        elif passed is not None or row == BLANK:
            result = replace(
                _UNJUDGED,
                p_pass=1.0 if passed else 0.0,
                suggestion="pass" if passed else "fail",
                nearest=nearest,
                score=answer.score or 0.0,
            )
        else:
            result = replace(
                _UNJUDGED,
                p_pass=float(verdicts.p_pass[row]),
                suggestion=verdicts.suggestions[row],
                ask_rank=rank,
                nearest=nearest,
                score=float(verdicts.scores[row]),
                reason=verdicts.reasons[row],
            )
        results.append(result)
    return results


def _commonest_scores(answers: Sequence[Answer], tally: Tally) -> Array:
    """Return the score that each wording was given most often, the highest among equals, or NaN where it has none."""
    graded = zip(tally.rows, (answer.score for answer in answers), strict=True)
    uses = Counter((row, score) for row, score in graded if row != BLANK and score is not None)
    scores = np.full(len(tally.wordings), np.nan)
    for row, score in sorted(uses, key=lambda use: (uses[use], use)):
        scores[row] = score
    return scores
