"""The wordings of one question, and its key, as vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nlp.arrays import Array
from nlp.reading.abridging import abridge
from nlp.reading.languages import RULES
from nlp.reading.languages.rules import NEGATION
from nlp.reading.polarity import Stance
from nlp.reading.spelling import respell
from nlp.reading.wording import wording_of
from nlp.running.inference import Inference, Report
from nlp.types import Question

# Repeating the question says little. Its words still count a little: in "Is it acid or base?" they are the answer.
QUESTION_WORD_WEIGHT = 0.3
# A sentence vector is made from at most this many characters, which bounds the time that one answer can take.
ENCODED_CHARACTERS = 4000


@dataclass(frozen=True)
class Texts:
    """One row for each wording, then one for each key entry. Vectors have unit length, or none."""

    question: Question
    size: int
    """The number of wordings."""
    key: list[str]
    """The key's entries as the teacher wrote them, in row order."""
    wordings: list[str]
    spoken: list[str]
    """What the models read: signs spelled out and spelling mended."""
    mended: list[bool]
    """(wordings,): whether a word was read as another, which it may or may not be a misspelling of."""
    guessed: Array
    """(wordings,): whether that took more than dropping, adding or swapping a letter."""
    words: list[list[str]]
    terms: list[list[str]]
    """Base forms without stop words."""
    term_of: list[dict[str, str | None]]
    """For each text, the term of each of its words, or None for a stop word."""
    prompt_words: list[str]
    prompt_terms: frozenset[str]
    stances: list[Stance]
    meaning: Array
    term_weights: sparse.csr_array
    letter_weights: sparse.csr_array
    negated: Array
    log_length: Array


def read_texts(
    question: Question, wordings: Sequence[str], inference: Inference, report: Report | None = None
) -> Texts:
    rules = RULES[question.language]
    key = dict(sorted((wording_of(entry), entry) for entry in question.key if wording_of(entry)))
    *entries, asked = map(rules.spoken, [*key, wording_of(question.prompt)])
    written = [rules.spoken(wording) for wording in wordings]
    spoken, guessed = respell(written, [*entries, asked], rules)
    mended = [before != after for before, after in zip(written, spoken, strict=True)]
    spoken += entries
    *words, prompt = (rules.words(text) for text in [*spoken, asked])
    *term_of, in_prompt = inference.terms([*spoken, asked], rules)
    # An answer made only of stop words or signs, such as "A" or "+", is its own term.
    terms = [
        list(filter(None, map(term.get, own))) or [text] for term, own, text in zip(term_of, words, spoken, strict=True)
    ]
    prompt_terms = frozenset(filter(None, map(in_prompt.get, prompt))) - {NEGATION}

    counts, vocabulary = _count(terms)
    counts = counts.sign() * np.array([QUESTION_WORD_WEIGHT if term in prompt_terms else 1 for term in vocabulary])
    trigrams, _ = _count(_trigrams(term) for term in vocabulary)
    on_topic = set(prompt).union(*words[len(wordings) :]) - rules.stop_words
    encoded = [abridge(text, ENCODED_CHARACTERS, on_topic) for text in spoken]
    return Texts(
        question=question,
        size=len(wordings),
        key=list(key.values()),
        wordings=[*wordings, *key],
        spoken=spoken,
        mended=mended,
        guessed=np.array(guessed, bool),
        words=words,
        terms=terms,
        term_of=term_of,
        prompt_words=prompt,
        prompt_terms=prompt_terms,
        stances=[Stance.of(text, rules, term) for text, term in zip(spoken, term_of, strict=True)],
        meaning=inference.meanings(encoded, question.language, report),
        term_weights=_tf_idf(counts),
        letter_weights=_tf_idf(counts @ trigrams),
        negated=np.array([NEGATION in own for own in terms], np.float32),
        log_length=np.log([len(own) for own in terms], dtype=np.float32),
    )


def _trigrams(term: str) -> list[str]:
    return [f" {term} "[start : start + 3] for start in range(len(term))]


def _count(rows: Iterable[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    columns: dict[str, int] = {}
    indices, ends = [], [0]
    for row in rows:
        indices += [columns.setdefault(item, len(columns)) for item in row]
        ends.append(len(indices))
    counts = sparse.csr_array((np.ones(len(indices)), indices, ends), shape=(len(ends) - 1, len(columns)))
    counts.sum_duplicates()
    return counts, list(columns)


def _tf_idf(counts: sparse.sparray) -> sparse.csr_array:
    weights = counts * (1 + np.log((1 + counts.shape[0]) / (1 + counts.sign().sum(axis=0))))
    lengths = np.sqrt(weights.power(2).sum(axis=1)).clip(1e-9)
    return sparse.csr_array(weights / lengths[:, None], dtype=np.float32)
