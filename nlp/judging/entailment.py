"""Entailment between each wording and its key entry. It is nearly all of the engine's time, so little is asked."""

from typing import NamedTuple

import numpy as np

from nlp.arrays import Array
from nlp.models import ENTAILMENT
from nlp.reading.abridging import SENTENCE_END, abridge
from nlp.reading.languages import RULES
from nlp.running.inference import Inference, Report
from nlp.running.texts import Texts

# A key entry with more words is a model answer. A wording meets only its closest sentences, up to this many words.
EXCERPT_WORDS = 50
# The models read at most this many characters of either text, which bounds the time that one answer can take.
JUDGED_CHARACTERS = 1500
# About these shares of the time are spent after the way forward, and after the way back.
_FORWARD, _BACKWARD = 0.65, 0.9


class Relations(NamedTuple):
    forward: Array
    """(wordings, 3): the probabilities that the wording entails its key entry, leaves it open or contradicts it."""
    backward: Array
    """The same from the entry to the wording. Where that could say nothing new, it repeats the way forward."""
    denial: Array
    """(wordings,): the probability that what the wording denies contradicts the entry, where neither way decides."""


def relate(
    texts: Texts, entries: Array, claims: Array, sided: Array, inference: Inference, report: Report
) -> Relations:
    """`claims` marks the short wordings that meet a short entry, and `sided` those of them that take a side in words.

    The two models err in different places, so both judge those that are sided, or that the first flatly rejects.
    """
    pairs = _pairs(texts, entries, inference)
    first = ENTAILMENT[texts.question.language]
    forward = inference.entail(first, pairs, lambda share: report(_FORWARD * share)).copy()
    is_shorter = np.array([len(wording) < len(entry) for wording, entry in pairs])
    # A shorter answer may be a part of the key, and a contradiction counts for little until it holds both ways.
    unclear = np.flatnonzero(sided | (is_shorter & (forward[:, 0] < 0.9)) | (forward[:, 2] > 0.3))
    backward = forward.copy()
    backward[unclear] = inference.entail(
        first, [pairs[row][::-1] for row in unclear], lambda share: report(_FORWARD + (_BACKWARD - _FORWARD) * share)
    )

    rejected = claims & (forward[:, 2] + backward[:, 2] > 1.6) & (len(texts.key) == 1)
    rows = np.flatnonzero(sided | rejected)
    (second,) = set(ENTAILMENT.values()) - {first}
    both_ways = [pairs[row] for row in rows] + [pairs[row][::-1] for row in rows]
    opinions = inference.entail(second, both_ways, lambda share: report(_BACKWARD + (1 - _BACKWARD) * share))
    for way, opinion in zip((forward, backward), np.split(opinions, 2), strict=True):
        way[rows] = (way[rows] + opinion) / 2

    # The models see a contradiction more readily than the agreement that denying it amounts to.
    rules, denial = RULES[texts.question.language], np.zeros(texts.size)
    undecided = np.flatnonzero((forward[:, 0] < 0.5) & (forward[:, 2] < 0.3)).tolist()
    denied = {row: (claim, pairs[row][1]) for row in undecided if (claim := rules.denied(pairs[row][0]))}
    denial[list(denied)] = inference.entail(first, list(denied.values()))[:, 2]
    return Relations(forward, backward, denial)


def _pairs(texts: Texts, entries: Array, inference: Inference) -> list[tuple[str, str]]:
    """Return each wording with its key entry, either of them cut down to what bears on the other."""
    stop_words = RULES[texts.question.language].stop_words
    pairs = []
    for row, excerpt in enumerate(_excerpts(texts, entries, inference)):
        shared = set(texts.words[row]).intersection(texts.words[entries[row]]) - stop_words
        wording = abridge(texts.spoken[row], JUDGED_CHARACTERS, shared)
        pairs.append((wording, abridge(excerpt, JUDGED_CHARACTERS, shared)))
    return pairs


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
