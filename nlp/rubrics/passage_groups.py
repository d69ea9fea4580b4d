"""Basu's groups for one criterion: each answer is represented by its passage, not by its whole text."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from nlp.arrays import Array
from nlp.grouping import summaries
from nlp.grouping.groups import form_groups
from nlp.grouping.metric import Metric, wording_axes
from nlp.reading.tally import BLANK, Tally
from nlp.rubrics.class_text import ClassText
from nlp.rubrics.types import PassageGroups
from nlp.running.texts import Texts
from nlp.types import Answer, Options
from nlp.weights import shipped_weights

# In the metric, a passage that surely makes the point lies this far from one that surely doesn't.
EVIDENCE_AXIS = 4.0
# The fields of `Texts` that describe the question, and have no row for each text.
_OF_THE_QUESTION = frozenset({"question", "size", "key", "key_wordings", "prompt_words", "prompt_terms"})


def group_passages(
    text: ClassText, answers: list[str], entries: Array, chances: Array, options: Options
) -> PassageGroups:
    """`entries` (wordings,) are the passages to group, and `chances` (levels, wordings) that they reach each level."""
    wordings = np.array(text.tally.rows, int)
    tally = Tally([Answer("" if row == BLANK else text.written(int(entries[row]))) for row in text.tally.rows], options)
    texts = _only(text.passages, np.unique(text.rows[entries]))
    written = wordings != BLANK
    rows = np.array(tally.rows)[written]
    axes = [EVIDENCE_AXIS * np.bincount(rows, level[wordings[written]]) / tally.counts for level in chances]
    metric = Metric(texts, shipped_weights().metric, (*axes, *wording_axes(texts)))
    made = form_groups(metric, tally.counts, options, blanks=not written.all())
    group_of = {row: tuple(group) for row, group in enumerate(made.numbers.tolist())} | {BLANK: made.blank}
    groups = [group_of[row] for row in tally.rows]
    spans = [text.span_in(answer, row, entries) for answer, row in zip(answers, text.tally.rows, strict=True)]
    return PassageGroups(groups, summaries.describe(metric, tally, groups, made.misfit_cluster), spans)


def _only(texts: Texts, rows: Array) -> Texts:
    """Return some rows of texts that have no key, without reading them again."""
    by_row = {field.name: getattr(texts, field.name) for field in fields(texts) if field.name not in _OF_THE_QUESTION}
    kept: dict[str, Any] = {}
    for name, own in by_row.items():
        kept[name] = [own[row] for row in rows] if isinstance(own, list) else own[rows]
    return replace(texts, size=len(rows), **kept)
