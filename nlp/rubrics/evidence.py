"""Whether each wording makes a statement, before the teacher has ticked any: three regressions, each seeing more."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, logit
from sklearn.preprocessing import normalize

from nlp.arrays import Array
from nlp.rubrics.matching import Match
from nlp.rubrics.weights import RubricWeights

Features = dict[str, Array]
"""Each has one value for each wording."""
Entail = Callable[[list[tuple[str, str]]], tuple[Array, Array]]
"""`Inference.entail_with_vectors`, for one model."""

# Below this probability at a glance, entailment all but never changes the tick, and is not run. There is no such limit
# at the top, where it tells "is halved" from "is not halved".
HOPELESS = 0.08
# A text of up to this many words says just one thing.
TERSE_WORDS = 6
# What entailment typically says of those: entailed, left open, contradicted.
_UNREAD = (0.002, 0.998, 0.0)
# Probabilities are kept this far from 0 and 1, where log-odds are infinite.
_LEAST_PROBABILITY = 1e-5
# Brings entailment's log-odds to about the range of the other features, so that one penalty suits all in the fit.
_LOG_ODDS_SCALE = 4
# A mean over the class counts this many imaginary answers that say nothing, so that a tiny class says little.
_IMAGINARY_PEERS = 1
# Brings the difference between two mean cosines to that range too.
_PEER_SCALE = 5


def weigh(match: Match, mistake: bool, entail: Entail, weights: RubricWeights) -> tuple[Array, Features]:
    """Return each wording's log-odds, and the features behind them."""
    features = resemblance(match, mistake)
    judged, support = entailment(match, weights.glance.log_odds(features), entail)
    features |= judged
    features |= peers(match, expit(weights.alone.log_odds(features, support)))
    return weights.in_class.log_odds(features, support), features


def resemblance(match: Match, mistake: bool) -> Features:
    text = match.text
    cosines = text.passages.meaning @ match.statement.beyond_prompt
    return glance_features(text.highest(cosines), text.highest(match.coverage), match, mistake)


def glance_features(cosines: Array, coverage: Array, match: Match, mistake: bool) -> Features:
    """For wordings or for single passages. Squaring `coverage` makes a loose stand-in for a term count for little."""
    terms = coverage**2 @ match.term_weights
    return {"meaning": cosines, "terms": terms, "mistake": np.full(len(cosines), float(mistake))}


def entailment(match: Match, at_a_glance: Array, entail: Entail) -> tuple[Features, Array]:
    """Return features, and (wordings, width): how each one's premise changes the model's view of the statement.

    The model's verdict is strict, and misses much that a teacher accepts. Its vectors of the statement's words still
    show which of them it found. What they are with an empty premise is taken off, which leaves out the subject.
    """
    rows = np.flatnonzero(expit(at_a_glance) >= HOPELESS)
    premises = [match.premise(row) for row in range(len(at_a_glance))]
    read = ["", *(premises[row] for row in rows)] if len(rows) else []
    verdicts, vectors = entail([(premise, match.statement.spoken) for premise in read])
    judged = np.tile(_UNREAD, (len(premises), 1))
    judged[rows] = verdicts[1:]
    support = np.zeros((len(premises), vectors.shape[1]), np.float32)
    support[rows] = vectors[1:] - vectors[:1]
    return _verdict_features(match, premises, judged), support


def _verdict_features(match: Match, premises: list[str], judged: Array) -> Features:
    entailed, _, contradicted = judged.T
    log_odds = logit(entailed.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)) / _LOG_ODDS_SCALE
    same_terms = match.text.highest(match.coverage @ match.term_weights)
    terseness = np.minimum(1, TERSE_WORDS / np.array([len(premise.split()) for premise in premises]))
    return {
        "entailment": log_odds,
        # Some statements are so loose that the model finds them entailed by nearly any answer.
        "leniency": np.full(len(entailed), entailed.sum() / (len(entailed) + _IMAGINARY_PEERS)),
        # It also sees contradictions between texts that only differ. One counts where the passage has the statement's
        # terms, and either opposes it in words or has room for little else.
        "opposed": contradicted * same_terms**2 * match.opposed,
        "tersely_contradicted": contradicted * same_terms * terseness,
    }


def peers(match: Match, probabilities: Array) -> Features:
    """How much more a wording's passages resemble those of the others that make the point than of those that don't.

    This is Rocchio's relevance feedback, with no feedback but `probabilities`. It finds the class's own way to say it.
    """
    letters = normalize(match.focus @ match.text.run_weights)

    def likeness(weights: Array) -> Array:
        to_others: Array = letters @ (letters.T @ weights) - weights
        mean: Array = to_others / (weights.sum() - weights + _IMAGINARY_PEERS)
        return mean

    return {"peers": _PEER_SCALE * (likeness(probabilities**2) - likeness((1 - probabilities) ** 2))}
