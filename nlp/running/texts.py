"""The wordings of one question, and its key, as vectors."""

from collections.abc import Sequence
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
from nlp.running.tf_idf import tf_idf
from nlp.types import Question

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
    class_wordings: list[str]
    key_wordings: list[str]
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

    @property
    def verbatim(self) -> Array:
        """(wordings,): whether it is one of the key's own."""
        return np.array([wording in self.key_wordings for wording in self.class_wordings], bool)


def read_texts(
    question: Question, wordings: Sequence[str], inference: Inference, report: Report | None = None
) -> Texts:
    rules = RULES[question.language]
    entry_of = dict(sorted((wording_of(entry), entry) for entry in question.key if wording_of(entry)))
    spoken_key = [rules.spoken(wording) for wording in entry_of]
    spoken_prompt = rules.spoken(wording_of(question.prompt))
    as_written = [rules.spoken(wording) for wording in wordings]
    respelt, guessed = respell(as_written, [*spoken_key, spoken_prompt], rules)
    spoken = respelt + spoken_key

    words = [rules.words(text) for text in spoken]
    prompt_words = rules.words(spoken_prompt)
    *term_of, prompt_term_of = inference.terms([*spoken, spoken_prompt], rules)
    # An answer made only of stop words or signs, such as "A" or "+", is its own term.
    terms = [_terms(words[row], term_of[row]) or [text] for row, text in enumerate(spoken)]
    prompt_terms = frozenset(_terms(prompt_words, prompt_term_of)) - {NEGATION}
    term_weights, letter_weights = tf_idf(terms, prompt_terms)

    key_words = words[len(wordings) :]
    on_topic = set(prompt_words).union(*key_words) - rules.stop_words
    abridged = [abridge(text, ENCODED_CHARACTERS, on_topic) for text in spoken]
    return Texts(
        question=question,
        size=len(wordings),
        key=list(entry_of.values()),
        class_wordings=list(wordings),
        key_wordings=list(entry_of),
        spoken=spoken,
        mended=[before != after for before, after in zip(as_written, respelt, strict=True)],
        guessed=np.array(guessed, bool),
        words=words,
        terms=terms,
        term_of=term_of,
        prompt_words=prompt_words,
        prompt_terms=prompt_terms,
        stances=[Stance.of(text, rules, own) for text, own in zip(spoken, term_of, strict=True)],
        meaning=inference.meanings(abridged, question.language, report),
        term_weights=term_weights,
        letter_weights=letter_weights,
        negated=np.array([NEGATION in own for own in terms], np.float32),
        log_length=np.log([len(own) for own in terms], dtype=np.float32),
    )


def _terms(words: list[str], term_of: dict[str, str | None]) -> list[str]:
    return [term for word in words if (term := term_of.get(word))]
