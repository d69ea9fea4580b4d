"""A closer reading of the claims, by a larger entailment model that also sees the question.

With the question before both texts, "it falls" has a subject, and a name says as much as a sentence. On longer
wordings a review costs most, and helps with some graders but harms with others.
"""

import numpy as np

from nlp.arrays import Array
from nlp.judging.entailment import CONTRADICTS, ENTAILS, LEFT_OPEN, bare_replies, log_odds
from nlp.judging.signs import Features
from nlp.models import REVIEWER
from nlp.reading.abridging import ending
from nlp.reading.languages import RULES
from nlp.running.inference import Inference, Report
from nlp.running.texts import Texts

# A review takes several times as long as all the other work on a wording. This many cover an ordinary class. In a
# larger one they are the commonest, and the teacher's grades do more for the rest.
MOST_REVIEWED = 200
# A claim has few terms, but they may be of any length. Neither it nor its key entry may be longer than this.
REVIEWED_CHARACTERS = 240
# A longer question is cut to its last sentences, which is where it asks.
PROMPT_CHARACTERS = 150


def review_features(
    texts: Texts, features: Features, counts: Array, inference: Inference, report: Report | None = None
) -> dict[str, Array]:
    """Return features (wordings,). `features` are the key's others, and `counts` says how many wrote each."""
    rows = _chosen(texts, features, counts)
    pairs = [beside_question(texts, row, features["entry"][row]) for row in rows]
    verdicts = np.zeros((texts.size, len(LEFT_OPEN)))
    verdicts[rows] = log_odds(inference.entail(REVIEWER, pairs, report))
    return without_review(texts.size) | {
        "reviewed": np.isin(np.arange(texts.size), rows),
        "review_entails": verdicts[:, ENTAILS],
        "review_contradicts": verdicts[:, CONTRADICTS],
    }


def without_review(size: int) -> dict[str, Array]:
    """Return the same features for so many wordings that have had none."""
    return {
        "reviewed": np.zeros(size, bool),
        "review_entails": np.zeros(size),
        "review_contradicts": np.zeros(size),
        # These two are changed by nlp.judging.reading_back.
        "scorer_share": np.ones(size),
        "correction": np.zeros(size),
    }


def beside_question(texts: Texts, row: int, entry: int) -> tuple[str, str]:
    """Return what the reviewer reads of a wording, and of its key entry."""
    in_full = texts.spoken[row], texts.spoken[entry]
    given, expected = bare_replies(*in_full, RULES[texts.question.language]) or in_full
    prompt = ending(texts.question.prompt, PROMPT_CHARACTERS)
    return f"{prompt} {given}", f"{prompt} {expected}"


def _chosen(texts: Texts, features: Features, counts: Array) -> Array:
    lengths = np.array([len(text) for text in texts.spoken])
    is_short = np.maximum(lengths[: texts.size], lengths[features["entry"]]) <= REVIEWED_CHARACTERS
    candidates = np.flatnonzero(features["is_claim"] & is_short & ~texts.verbatim)
    # The shortest come first among equals, so that a late answer changes the choice by one wording at most.
    ranked = np.lexsort((lengths[candidates], -counts[candidates]))
    return candidates[ranked[:MOST_REVIEWED]]
