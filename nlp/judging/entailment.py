"""Entailment between each wording and its key entry. Every wording takes its time, so little is asked."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from nlp.arrays import Array
from nlp.models import ENTAILMENT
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
# The models' probabilities are kept this far from 0 and 1, so that no feature swamps the others.
LEAST_PROBABILITY = 1e-3
# About this share of the time is spent on the way forward.
_FORWARD_DONE = 0.7


class Relations(NamedTuple):
    forward: Array
    """(wordings, 3): the probabilities that the wording entails its key entry, leaves it open or contradicts it."""
    backward: Array
    """The same from the entry to the wording. Where that could say nothing new, it repeats the way forward."""
    denial: Array
    """(wordings,): the probability that what the wording denies contradicts the entry, where neither way decides."""
    judged: Array
    """(wordings,): whether the models were asked at all."""


def relate(texts: Texts, entries: Array, sided: Array, inference: Inference, report: Report) -> Relations:
    """`sided` marks the short wordings that take a side on a short entry, in words."""
    lengths = np.array([len(text.split()) for text in texts.spoken])
    judged = (lengths[entries] <= EXCERPT_WORDS) | (lengths[: texts.size] <= REMARK_WORDS)
    rows = np.flatnonzero(judged)
    pairs = _pairs(texts, rows, entries[rows], inference)
    forward, backward = np.full((2, texts.size, len(LEFT_OPEN)), LEFT_OPEN, np.float32)
    forward[rows], backward[rows] = _both_ways(texts, pairs, sided[rows], inference, report)
    denial = np.zeros(texts.size)
    denial[rows] = _denials(texts, pairs, forward[rows], inference)
    return Relations(forward, backward, denial, judged)


def log_odds(probabilities: Array) -> Array:
    bounded: Array = logit(probabilities.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
    return bounded


def _both_ways(
    texts: Texts, pairs: list[tuple[str, str]], sided: Array, inference: Inference, report: Report
) -> tuple[Array, Array]:
    judge = ENTAILMENT[texts.question.language]
    forward = inference.entail(judge, pairs, part_of(report, 0, _FORWARD_DONE))
    is_shorter = np.array([len(wording) < len(entry) for wording, entry in pairs], bool)
    may_be_part = is_shorter & (forward[:, ENTAILS] < SURE_ENTAILMENT)
    # A contradiction counts for little until it holds both ways.
    may_contradict = forward[:, CONTRADICTS] > POSSIBLE_CONTRADICTION
    unclear = np.flatnonzero(sided | may_be_part | may_contradict)
    turned = [pairs[row][::-1] for row in unclear]
    backward = forward.copy()
    backward[unclear] = inference.entail(judge, turned, part_of(report, _FORWARD_DONE, 1))
    return forward, backward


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
        rests = _without_reply(texts.spoken[row], rules), _without_reply(excerpt, rules)
        wording, expected = bare_replies(texts.spoken[row], excerpt, rules) or rests
        pairs.append((abridge(wording, JUDGED_CHARACTERS, shared), abridge(expected, JUDGED_CHARACTERS, shared)))
    return pairs


def bare_replies(wording: str, entry: str, rules: Rules) -> tuple[str, str] | None:
    """Return the opening yes or no of each, if both have one and either has nothing more to compare."""
    own_reply, own_rest = rules.reply_and_rest(wording)
    key_reply, key_rest = rules.reply_and_rest(entry)
    return (own_reply, key_reply) if own_reply and key_reply and not (own_rest and key_rest) else None


def _without_reply(text: str, rules: Rules) -> str:
    """With no question before it, the models take an opening "No," for a denial of the rest."""
    _, rest = rules.reply_and_rest(text)
    return rest or text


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
