"""Entailment between each wording and its key entry. It is nearly all of the engine's time, so little is asked."""

import re

import numpy as np

from nlp.arrays import Array
from nlp.inference import Inference, Report
from nlp.texts import Texts

# A key entry with more words is a model answer. A wording meets only its closest sentences, up to this many words.
EXCERPT_WORDS = 50
SENTENCE_END = re.compile(r"(?<=\w{3}[.!?;]) |(?<=\)[.;]) ")
# The forward direction takes about this share of the time.
_FORWARD_SHARE = 0.75


def relate(texts: Texts, entries: Array, inference: Inference, report: Report) -> tuple[Array, Array]:
    """Return (wordings, 3) probabilities from each wording to its key entry, and from the entry back to it.

    The way back is run only where it can say something new, and repeats the way forward elsewhere.
    """
    pairs = list(zip(texts.spoken, _excerpts(texts, entries, inference), strict=False))
    forward = inference.entail(pairs, lambda share: report(_FORWARD_SHARE * share))
    is_shorter = np.array([len(wording) < len(entry) for wording, entry in pairs])
    # A shorter answer may be a part of the key, and a contradiction counts for little until it holds both ways.
    unclear = np.flatnonzero((is_shorter & (forward[:, 0] < 0.9)) | (forward[:, 2] > 0.3))
    backward = forward.copy()
    backward[unclear] = inference.entail(
        [pairs[row][::-1] for row in unclear], lambda share: report(_FORWARD_SHARE + (1 - _FORWARD_SHARE) * share)
    )
    return forward, backward


def _excerpts(texts: Texts, entries: Array, inference: Inference) -> list[str]:
    excerpts = [texts.spoken[entry] for entry in entries]
    for entry in np.unique(entries):
        if len(texts.spoken[entry].split()) > EXCERPT_WORDS:
            sentences = SENTENCE_END.split(texts.spoken[entry])
            lengths, vectors = (
                np.array([len(sentence.split()) for sentence in sentences]),
                inference.meanings(sentences, texts.question.language),
            )
            for row in np.flatnonzero(entries == entry):
                cosines = vectors @ texts.meaning[row]
                closest = np.argsort(-cosines, kind="stable")
                related = cosines[closest] > cosines.max() / 2
                fitting = max(1, (related & (lengths[closest].cumsum() <= EXCERPT_WORDS)).sum())
                excerpts[row] = " ".join(sentences[index] for index in sorted(closest[:fitting]))
    return excerpts
