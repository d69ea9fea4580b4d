"""How pure the groups of passages are, and how many of a rubric's items the proposals recover."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.rubric_fit import Guided
from benchmarks.ticked import Ticked
from nlp import Answer, Engine
from nlp.arrays import Array
from nlp.reading.languages import RULES
from nlp.rubrics.class_text import ClassText, cut_up
from nlp.rubrics.evidence import resemblance
from nlp.rubrics.matching import Match, Statement
from nlp.rubrics.reader import PROPOSALS, Finding
from nlp.rubrics.weights import shipped_rubric_weights
from nlp.running.inference import Inference

# A proposal finds an item's answers if it ranks one that has the item above one that lacks it this often.
LEAST_AUC = 0.8


def groups_table(engine: Engine, guided: Sequence[Guided]) -> Iterator[str]:
    yield "| Groups of | Clusters | Ticks right by cluster | Subclusters | By subcluster |"
    found = defaultdict(list)
    for source, guides in guided:
        reader = engine.read_passages(source.question, source.texts)
        results = engine.analyse(replace(source.question, key=()), [Answer(text) for text in source.texts]).results
        for criterion, guide, ticks in zip(source.rubric, guides, source.ticks.T, strict=True):
            found["Whole answers"].append(([(one.cluster, one.subcluster) for one in results], ticks))
            found["Passages, before entailment"].append((reader.group(criterion).groups, ticks))
            found["Passages"].append((reader.group(criterion, Finding(guide, [])).groups, ticks))
    for name, items in found.items():
        by_cluster = [([cluster for cluster, _ in groups], ticks) for groups, ticks in items]
        yield f"| {name} | {_purity(by_cluster)} | {_purity(items)} |"


def _purity(items: Sequence[tuple[Sequence[Hashable], Array]]) -> str:
    """The mean number of groups, and the share of ticks that are their group's commonest."""
    right = 0
    for groups, ticks in items:
        sizes = Counter(zip(groups, ticks.tolist(), strict=True))
        right += sum(max(sizes[group, 0], sizes[group, 1]) for group in set(groups))
    mean_count = np.mean([len(set(groups)) for groups, _ in items])
    return f"{mean_count:.1f} | {right / sum(len(ticks) for _, ticks in items):.3f}"


def proposals_table(engine: Engine, inference: Inference, questions: Sequence[Ticked]) -> Iterator[str]:
    yield "| Ten proposals | Items recovered | Mistake items among them |"
    found = defaultdict(list)
    for source in questions:
        with_key = engine.read_passages(source.question, source.texts).propose()
        without = engine.read_passages(replace(source.question, key=()), source.texts).propose()
        drafts = {
            "From the key and the class": [one.statement for one in with_key],
            "Only those from the key": [one.statement for one in with_key if one.from_key],
            "With no key": [one.statement for one in without],
            "Random passages": _random_passages(source),
            "The items' own words": [criterion.levels[0].statement for criterion in source.rubric],
        }
        for name, statements in drafts.items():
            found[name].append(_recovered(source, statements, inference))
    mistake = np.array([criterion.points[1] < 0 for source in questions for criterion in source.rubric])
    for name, parts in found.items():
        recovered = np.concatenate(parts)
        yield f"| {name} | {recovered.sum()} of {len(recovered)} | {recovered[mistake].sum()} of {mistake.sum()} |"


def _random_passages(source: Ticked) -> list[str]:
    rules = RULES[source.question.language]
    passages = [text[slice(*span)] for text in source.texts for span in cut_up(text, rules)]
    return [passages[index] for index in np.random.default_rng(0).permutation(len(passages))[:PROPOSALS]]


def _recovered(source: Ticked, statements: list[str], inference: Inference) -> Array:
    """Return (items,). The true ticks judge: a proposal stands for an item if it finds the answers that have that item.

    It stands for at most one, and a student's words must come from an answer that has it.
    """
    text = ClassText.read(source.question, source.texts, inference)
    glance = shipped_rubric_weights(source.question.language).glance
    states = np.zeros((len(source.rubric), len(statements)), bool)
    for column, statement in enumerate(statements):
        match = Match.of(Statement.read(statement, text, inference), text)
        found = glance.log_odds(resemblance(match, mistake=False))[text.tally.rows]
        # A student's answer would find itself.
        others = np.array([statement not in answer for answer in source.texts])
        for item, ticks in enumerate(source.ticks.T.astype(bool)):
            is_backed = others.all() or ticks[~others].any()
            pairs = np.subtract.outer(found[others & ticks], found[others & ~ticks])
            states[item, column] = is_backed and pairs.size and (pairs > 0).mean() >= LEAST_AUC
    items, columns = linear_sum_assignment(states, maximize=True)
    return np.isin(np.arange(len(source.rubric)), items[states[items, columns]])
