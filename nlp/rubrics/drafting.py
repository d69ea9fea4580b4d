"""Proposing items: the key's sentences, then the points that most answers make and nothing covers yet."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from nlp.arrays import Array, commonest
from nlp.reading.polarity import compare
from nlp.rubrics.class_text import ClassText, cut_up
from nlp.rubrics.evidence import glance_features
from nlp.rubrics.matching import Match, Statement, unit
from nlp.rubrics.passages import sentences_of
from nlp.rubrics.types import Proposal, Span
from nlp.rubrics.weights import shipped_rubric_weights
from nlp.running.inference import Inference

# Likeness is the mean of two cosines, of sentence vectors and of runs of letters. It begins to count above the first
# value, and two passages make the same point from the second.
RELATED = 0.35
SAME_POINT = 0.55
# A teacher's sentences on one subject resemble each other, and are one point only from here.
SAME_SENTENCE = 0.7
# The key takes at most this share of the proposals, so that a long one leaves room for the class.
KEY_SHARE = 0.5
# A clause reads badly without its sentence. The key's sentences are proposed whole up to this many characters, and a
# student's clause counts this much beside a whole sentence.
LONGEST_SENTENCE = 400
CLAUSE_WORTH = 0.5
# A point is made by at least this many students.
FEWEST_STUDENTS = 2
# A passage with no more than this share of terms of its own only repeats the question.
ECHO = 0.25
# Points are sought among this many passages, which bounds time and memory. They are counted in all.
MAX_CANDIDATES = 1500
# At most this many of them are tried as a point.
MAX_TRIES = 50


def propose(text: ClassText, items: Sequence[str], inference: Inference, how_many: int) -> list[Proposal]:
    """`items` are the statements that the rubric already has."""
    known = [Statement.read(item, text, inference) for item in items]
    from_key = _from_key(text, known, inference)[: int(np.ceil(KEY_SHARE * how_many))]
    proposals = [Proposal(written, True, _count(text, one)) for written, one in from_key]
    if text.tally.wordings:
        from_class = _from_class(text, known + [one for _, one in from_key], inference)
        proposals += islice(from_class, how_many - len(proposals))
    return proposals


def _from_key(text: ClassText, known: list[Statement], inference: Inference) -> list[tuple[str, Statement]]:
    """Return the key's passages that say something new, those that most students make first."""
    found: list[tuple[str, Statement]] = []
    for entry in filter(str.strip, text.key):
        for start, end in _key_spans(entry, text):
            statement = Statement.read(entry[start:end], text, inference)
            if not any(_alike(statement, other) for other in [*known, *(one for _, one in found)]):
                found.append((entry[start:end], statement))
    return sorted(found, key=lambda pair: -_count(text, pair[1]))


def _key_spans(entry: str, text: ClassText) -> list[Span]:
    whole = [(start, end) for start, end in sentences_of(entry) if end - start <= LONGEST_SENTENCE]
    spans = (
        next(((first, last) for first, last in whole if first <= start < last), (start, end))
        for start, end in cut_up(entry, text.rules)
    )
    return list(dict.fromkeys(spans))


def _from_class(text: ClassText, known: list[Statement], inference: Inference) -> Iterator[Proposal]:
    """Choose greedily the passage that brings the most others nearer to a chosen one, as in facility location."""
    students = np.bincount(text.rows, text.tally.counts[text.owners])
    rows = commonest(np.flatnonzero(~_echoes(text)), students, MAX_CANDIDATES)
    likeness = _likeness(text, rows)
    covered = np.max([np.full(len(rows), RELATED), *(_cover(text, one)[rows] for one in known)], axis=0)
    # What a passage does for itself is no sign that others make its point, unless they wrote the same.
    weights = students[rows] - np.eye(len(rows))
    worth = np.where(_whole(text)[rows], 1, CLAUSE_WORTH)
    for _ in range(MAX_TRIES):
        gains = worth * ((likeness - covered).clip(0) * weights).sum(axis=1)
        gains[covered >= SAME_POINT] = 0
        if not gains.any():
            return
        best = gains.argmax()
        written = text.written(int((text.rows == rows[best]).argmax()))
        statement = Statement.read(written, text, inference)
        count = _count(text, statement)
        if count >= FEWEST_STUDENTS:
            yield Proposal(written, False, count)
        covered = np.maximum(covered, _cover(text, statement)[rows])
        covered[best] = 1


def _cover(text: ClassText, statement: Statement) -> Array:
    """Return (passages,): 1 for one that makes the statement's point, at a glance, and else their likeness.

    One that opposes it gets 0, since that is a point of its own.
    """
    letters = text.run_weights @ unit(text.among_runs(statement.runs) * text.run_rarity)
    cover: Array = (text.passages.meaning @ statement.meaning + letters) / 2
    match = Match.of(statement, text)
    features = glance_features(text.passages.meaning @ statement.beyond_prompt, match.coverage, match, mistake=False)
    at_a_glance = shipped_rubric_weights(text.rules.code).glance.log_odds(features)
    cover[(at_a_glance >= 0) & (cover >= RELATED)] = 1
    for row in np.flatnonzero(cover >= RELATED):
        if compare(text.passages.stances[row], statement.stance, text.rules).opposes:
            cover[row] = 0
    return cover


def _likeness(text: ClassText, rows: Array) -> Array:
    """Return (rows, rows), of passages."""
    meaning = text.passages.meaning[rows]
    letters = text.run_weights[rows]
    likeness: Array = (meaning @ meaning.T + (letters @ letters.T).toarray()) / 2
    return likeness


def _alike(one: Statement, other: Statement) -> bool:
    letters = len(one.runs & other.runs) / np.sqrt(len(one.runs) * len(other.runs))
    return bool((one.meaning @ other.meaning + letters) / 2 >= SAME_SENTENCE)


def _whole(text: ClassText) -> Array:
    """Return (passages,): whether somebody wrote it as a whole sentence."""
    sentences = [set(sentences_of(text.tally.shown[row])) for row in range(len(text.tally.wordings))]
    is_whole = [span in sentences[owner] for span, owner in zip(text.spans, text.owners, strict=True)]
    return np.bincount(text.rows, is_whole) > 0


def _echoes(text: ClassText) -> Array:
    prompt = text.passages.prompt_terms
    return np.array([np.mean([term not in prompt for term in terms]) <= ECHO for terms in text.passages.terms])


def _count(text: ClassText, statement: Statement) -> int:
    if not text.tally.wordings:
        return 0
    return int(text.tally.counts @ (text.highest(_cover(text, statement)) >= SAME_POINT))
