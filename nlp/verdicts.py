"""Pass or fail for each wording, from the key and the teacher's grades together."""

from dataclasses import dataclass

import numpy as np

from nlp.arrays import Array
from nlp.groups import commonest
from nlp.key import KeyEvidence
from nlp.learner import Learner
from nlp.metric import Metric
from nlp.tally import Tally
from nlp.types import Options, Suggestion

ASKED = 20
# The learner's time grows with the cube of the graded wordings, so it takes the commonest this many.
MAX_GRADED = 600


@dataclass(frozen=True)
class Verdicts:
    """Lists have one item for each wording."""

    p_pass: list[float]
    suggestions: list[Suggestion]
    nearest: list[str | None]
    ask_ranks: dict[int, int]


def judge(tally: Tally, metric: Metric, evidence: KeyEvidence, options: Options) -> Verdicts:
    graded, ungraded = np.flatnonzero(tally.graded), np.flatnonzero(tally.graded == 0)
    share = tally.passes / np.maximum(tally.graded, 1)
    examples = _examples(graded[share[graded] != 0.5], share > 0.5, tally.counts)
    learner = Learner(metric, evidence.p_pass).fit(examples, share[examples] > 0.5)
    p_pass = np.where(tally.graded, share, learner.predict())

    passes = (p_pass >= options.pass_above) & ~(evidence.suspect & (tally.graded == 0))
    fails = p_pass <= options.fail_below
    candidates = commonest(ungraded, tally.counts)
    asked = learner.most_informative(candidates, tally.counts[candidates], ASKED)
    return Verdicts(
        p_pass=p_pass.tolist(),
        suggestions=["pass" if yes else "fail" if no else "unsure" for yes, no in zip(passes, fails, strict=True)],
        nearest=_nearest(tally, metric, commonest(graded, tally.counts)),
        ask_ranks={row: rank for rank, row in enumerate(asked, 1)},
    )


def _examples(graded: Array, passed: Array, counts: Array) -> Array:
    """Choose the wordings to learn from, so that a flood of one verdict never crowds out the other."""
    rarer, commoner = sorted((graded[passed[graded]], graded[~passed[graded]]), key=len)
    rarer = commonest(rarer, counts, MAX_GRADED // 2)
    return np.union1d(rarer, commonest(commoner, counts, MAX_GRADED - len(rarer)))


def _nearest(tally: Tally, metric: Metric, graded: Array) -> list[str | None]:
    texts = metric.texts
    references = dict(enumerate(texts.key, texts.size)) | {int(row): tally.shown[row] for row in graded}
    if not references:
        return [None] * texts.size
    closest, _ = metric.nearest(np.arange(texts.size), np.array(list(references)))
    return [references[row] for row in closest]
