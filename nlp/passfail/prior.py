"""Where the pass/fail pipeline starts from, before the teacher has graded anything."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from nlp.arrays import Array
from nlp.judging.key import UNCLEAR, KeyEvidence
from nlp.passfail.features import pair_features
from nlp.passfail.shipped import shipped_svm
from nlp.running.inference import Inference
from nlp.running.texts import Texts

# The SVM's share of the log-odds where the key's own scorer is at even odds.
SVM_SHARE = 0.5
# Together the paper's features add about this much to the squared distance between two unrelated answers.
FEATURE_DISTANCE = 4.0


def with_svm(
    evidence: KeyEvidence, texts: Texts, against_key: Mapping[str, Array], inference: Inference
) -> KeyEvidence:
    """Return the evidence with the shipped SVM's chance of a pass, and its features as axes. Vetoes stay."""
    svm = shipped_svm()
    features = pair_features(texts, against_key, inference)
    vetoed = np.array([reason is not None for reason in evidence.reasons])
    p_pass = np.where(vetoed, evidence.p_pass, _pooled(svm.log_odds(features), evidence.p_pass))
    standard = svm.standardised(features)
    # A key entry stands where the wording that is likeliest to pass does.
    of_key = np.tile(standard[p_pass.argmax()], (len(texts.key), 1))
    axes = np.vstack([standard, of_key]).T * np.sqrt(FEATURE_DISTANCE / (2 * features.shape[1]))
    return replace(evidence, p_pass=p_pass, p_plain=p_pass, word_axes=(*evidence.word_axes, *axes))


def _pooled(svm_log_odds: Array, by_scorer: Array) -> Array:
    """The paper's features miss many opposites, so the SVM has less say the surer the key's own scorer is."""
    doubt = 4 * by_scorer * (1 - by_scorer)
    share = SVM_SHARE * doubt
    pooled = expit(share * svm_log_odds + (1 - share) * logit(by_scorer))
    # Only the scorer has been measured for where it may be sure, so the SVM neither gives nor takes that.
    is_clear = (by_scorer > UNCLEAR) | (by_scorer < 1 - UNCLEAR)
    return np.where(is_clear, by_scorer, pooled.clip(1 - UNCLEAR, UNCLEAR))
