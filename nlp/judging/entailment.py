"""Entailment between each wording and its key entry. It is nearly all of the engine's time, so little is asked."""

from typing import NamedTuple

import numpy as np

from nlp.arrays import Array
from nlp.models import ENTAILMENT, JUDGES
from nlp.reading.abridging import SENTENCE_END, abridge
from nlp.reading.languages import RULES
from nlp.reading.languages.rules import Rules
from nlp.running.inference import Inference, Report, part_of
from nlp.running.texts import Texts

# A key entry with more words is a model answer. A wording meets only its closest sentences, up to this many words.
EXCERPT_WORDS = 50
# Only a wording of up to this many words is held against a model answer. The models leave a longer one open.
REMARK_WORDS = 20
# The models read at most this many characters of either text, which bounds the time that one answer can take.
JUDGED_CHARACTERS = 400
# What stands for the models' probabilities where they are not asked.
LEFT_OPEN = (0.05, 0.9, 0.05)
# The columns of the models' probabilities, with "leaves open" between them.
ENTAILS = 0
CONTRADICTS = 2
# A shorter wording that entails its entry less surely than this may be only a part of it.
SURE_ENTAILMENT = 0.9
# A contradiction more probable than this is worth a check the other way.
POSSIBLE_CONTRADICTION = 0.3
# The probabilities of a contradiction in both ways add up to more than this in a flat rejection.
FLAT_REJECTION = 1.6
# About these shares of the time are spent after the way forward, and after the way back.
_FORWARD_DONE = 0.65
_BACKWARD_DONE = 0.9


class Relations(NamedTuple):
    forward: Array
    """(wordings, 3): the probabilities that the wording entails its key entry, leaves it open or contradicts it."""
    backward: Array
    """The same from the entry to the wording. Where that could say nothing new, it repeats the way forward."""
    denial: Array
    """(wordings,): the probability that what the wording denies contradicts the entry, where neither way decides."""
    judged: Array
    """(wordings,): whether the models were asked at all."""


def relate(
    texts: Texts, entries: Array, claims: Array, sided: Array, inference: Inference, report: Report
) -> Relations:
    """`claims` marks the short wordings that meet a short entry, and `sided` those that take a side in words."""
    lengths = np.array([len(text.split()) for text in texts.spoken])
    judged = (lengths[entries] <= EXCERPT_WORDS) | (lengths[: texts.size] <= REMARK_WORDS)
    rows = np.flatnonzero(judged)
    pairs = _pairs(texts, rows, entries[rows], inference)
    forward, backward = np.full((2, texts.size, len(LEFT_OPEN)), LEFT_OPEN, np.float32)
    forward[rows], backward[rows] = _both_ways(texts, pairs, claims[rows], sided[rows], inference, report)
    denial = np.zeros(texts.size)
    denial[rows] = _denials(texts, pairs, forward[rows], inference)
    return Relations(forward, backward, denial, judged)


def _both_ways(
    texts: Texts, pairs: list[tuple[str, str]], claims: Array, sided: Array, inference: Inference, report: Report
) -> tuple[Array, Array]:
    """The two models err in different places, so both judge those that are sided, or that the first flatly rejects.

    The multilingual model is the weaker, so where it comes first both judge every claim.
    """
    first = ENTAILMENT[texts.question.language]
    doubted = claims if first == JUDGES["multilingual"] else sided
    (second,) = set(JUDGES.values()) - {first}
    forward = inference.entail(first, pairs, part_of(report, 0, _FORWARD_DONE)).copy()

    is_shorter = np.array([len(wording) < len(entry) for wording, entry in pairs], bool)
    may_be_part = is_shorter & (forward[:, ENTAILS] < SURE_ENTAILMENT)
    # A contradiction counts for little until it holds both ways.
    may_contradict = forward[:, CONTRADICTS] > POSSIBLE_CONTRADICTION
    unclear = np.flatnonzero(doubted | may_be_part | may_contradict)
    backward = forward.copy()
    backward[unclear] = inference.entail(first, _turned(pairs, unclear), part_of(report, _FORWARD_DONE, _BACKWARD_DONE))

    contradiction = forward[:, CONTRADICTS] + backward[:, CONTRADICTS]
    rejected = claims & (contradiction > FLAT_REJECTION) & (len(texts.key) == 1)
    checked = np.flatnonzero(doubted | rejected)
    both_ways = [pairs[row] for row in checked] + _turned(pairs, checked)
    opinions = inference.entail(second, both_ways, part_of(report, _BACKWARD_DONE, 1))
    second_forward, second_backward = np.split(opinions, 2)
    forward[checked] = _pooled(forward[checked], second_forward)
    backward[checked] = _pooled(backward[checked], second_backward)
    return forward, backward


def _pooled(first: Array, second: Array) -> Array:
    """The geometric mean keeps how sure each model is, where the plain mean of 0.999 and 0.6 is that of 0.9 and 0.7."""
    mean = np.sqrt(first * second)
    pooled: Array = mean / mean.sum(axis=1, keepdims=True)
    return pooled


def _turned(pairs: list[tuple[str, str]], rows: Array) -> list[tuple[str, str]]:
    return [pairs[row][::-1] for row in rows]


def _denials(texts: Texts, pairs: list[tuple[str, str]], forward: Array, inference: Inference) -> Array:
    """The models see a contradiction more readily than the agreement that denying it amounts to."""
    rules = RULES[texts.question.language]
    undecided = (forward[:, ENTAILS] < 0.5) & (forward[:, CONTRADICTS] < POSSIBLE_CONTRADICTION)
    denied = {}
    for row in np.flatnonzero(undecided).tolist():
        wording, entry = pairs[row]
        claim = rules.denied(wording)
        if claim and len(claim.split()) <= EXCERPT_WORDS:
            denied[row] = (claim, entry)
    judge = ENTAILMENT[texts.question.language]
    denials = np.zeros(len(pairs))
    denials[list(denied)] = inference.entail(judge, list(denied.values()))[:, CONTRADICTS]
    return denials


def _pairs(texts: Texts, rows: Array, entries: Array, inference: Inference) -> list[tuple[str, str]]:
    """Return each of these wordings with its key entry, either of them cut down to what bears on the other."""
    rules = RULES[texts.question.language]
    pairs = []
    for row, entry, excerpt in zip(rows, entries, _excerpts(texts, rows, entries, inference), strict=True):
        shared = set(texts.words[row]).intersection(texts.words[entry]) - rules.stop_words
        wording, expected = _like_with_like(texts.spoken[row], excerpt, rules)
        pairs.append((abridge(wording, JUDGED_CHARACTERS, shared), abridge(expected, JUDGED_CHARACTERS, shared)))
    return pairs


def _like_with_like(wording: str, entry: str, rules: Rules) -> tuple[str, str]:
    """The models take an opening "No," for a denial of the rest. So the rests meet, or the replies if one is bare."""
    own_reply, own_rest = rules.reply_and_rest(wording)
    key_reply, key_rest = rules.reply_and_rest(entry)
    if own_reply and key_reply and not (own_rest and key_rest):
        return own_reply, key_reply
    return own_rest or wording, key_rest or entry


def _excerpts(texts: Texts, rows: Array, entries: Array, inference: Inference) -> list[str]:
    excerpts = [texts.spoken[entry] for entry in entries]
    for entry in np.unique(entries):
        if len(texts.spoken[entry].split()) > EXCERPT_WORDS:
            sentences = SENTENCE_END.split(texts.spoken[entry])
            lengths = np.array([len(sentence.split()) for sentence in sentences])
            vectors = inference.meanings(sentences, texts.question.language)
            for place in np.flatnonzero(entries == entry):
                chosen = _closest_sentences(vectors @ texts.meaning[rows[place]], lengths)
                excerpts[place] = " ".join(sentences[index] for index in chosen)
    return excerpts


def _closest_sentences(cosines: Array, lengths: Array) -> list[int]:
    """Return, in their own order, the closest sentence and those over half as close that fit in an excerpt."""
    closest = np.argsort(-cosines, kind="stable")
    related = cosines[closest] > cosines.max() / 2
    fitting = lengths[closest].cumsum() <= EXCERPT_WORDS
    count = max(1, (related & fitting).sum())
    return sorted(closest[:count])
