"""Placing wordings so that those near each other are likely to get the same tick for one statement."""

import numpy as np

from nlp.arrays import Array
from nlp.rubrics.evidence import Features
from nlp.rubrics.matching import Match, unit

# Each view's share of the squared distance between two typical wordings. A tick's influence falls to 1/e at 1.
ANSWER_LENGTH = 0.05
ANSWER_TERMS = 0.3
PASSAGE_TERMS = 0.2
PASSAGE_MEANING = 0.2
EACH_FEATURE = {"meaning": 0.05, "terms": 0.05, "peers": 0.05, "entailment": 0.15, "opposed": 0.05}
# Passage vectors are kept on this many principal axes, which hold nearly all that a class differs in.
MEANING_AXES = 48
# A view in which the class hardly varies is not stretched as if it did.
_LEAST_SPREAD = 0.02


def coordinates(match: Match, features: Features) -> Array:
    """Return (wordings, axes)."""
    focus = match.focus
    term_scale = np.sqrt(match.term_weights)
    lengths = np.log([[len(wording)] for wording in match.text.tally.wordings])
    views = [
        _stretched(lengths, ANSWER_LENGTH),
        _stretched(match.text.highest(match.coverage) * term_scale, ANSWER_TERMS),
        _stretched(focus @ match.coverage * term_scale, PASSAGE_TERMS),
        _stretched(_principal(unit(focus @ match.text.passages.meaning)), PASSAGE_MEANING),
    ]
    views += [_stretched(features[name][:, None], share) for name, share in EACH_FEATURE.items()]
    return np.hstack(views).astype(np.float32)


def _stretched(view: Array, share: float) -> Array:
    mean_squared_distance = 2 * view.var(axis=0).sum()
    stretched: Array = (view - view.mean(axis=0)) * np.sqrt(share / (mean_squared_distance + _LEAST_SPREAD))
    return stretched


def _principal(vectors: Array) -> Array:
    centred = vectors - vectors.mean(axis=0)
    _, _, axes = np.linalg.svd(centred, full_matrices=False)
    projected: Array = centred @ axes[:MEANING_AXES].T
    return projected
