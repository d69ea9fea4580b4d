"""Telling a Moodle quiz's closed questions from its written ones. The report gives no types, only summaries.

| Type | Its summary | Its response |
| Multiple choice | "Text: b; a; c", in each student's order | "a", or "a; c" |
| Matching | "Text {b; a} -> {y; x}", likewise | "a -> x; b -> y" |
| Missing words, drag and drop | "Text; [[1]] -> {a / b}" | "{a} {b}" |
| Cloze | "Text {b; a} and _____", likewise | "part 1: a; part 2: x" |
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from lti_tool.files.limits import MAX_ANSWER_CHARS
from lti_tool.files.sheet import Row

_BETWEEN_OPTIONS = re.compile(r"[:;]\s|[{}]")
_DRAGGED_OR_MATCHED = re.compile(r"(?:\}|\]\]) -> \{")
_MENU = re.compile(r"\{[^{};]++;[^{}]++\}")
_PARTS = re.compile(r"\s*parte?\s1:")
_GAP = "_____"
_TRUTH_VALUES = frozenset({"True", "False", "Vero", "Falso"})
_FIGURE = re.compile(r"[-+−]?\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?")
_QUANTITY = re.compile(rf"{_FIGURE.pattern}\s?\S{{0,8}}")
#: Fewer versions of a sum may be questions that she wrote one by one.
_CALCULATED_VERSIONS = 5
#: Nobody writes one question in so many orders by hand.
_SHUFFLED_VERSIONS = 3


def unshuffle(rows: Sequence[Row]) -> set[str]:
    """Give one text to the rows of a question whose options came in several orders.

    Returns those that were surely multiple choice, whatever a spreadsheet has since made of their responses.
    """
    orders: defaultdict[tuple[str, tuple[str, ...]], list[Row]] = defaultdict(list)
    for prompt, own in _by_prompt(rows).items():
        if ";" in prompt:
            stem, *options = _pieces(prompt)
            orders[stem, tuple(sorted(options))] += own
    choices = set()
    for own in orders.values():
        versions = {row.question for row in own}
        prompt = min(versions)
        shuffled = len(versions) >= _SHUFFLED_VERSIONS
        if shuffled and _GAP not in prompt:
            choices.add(prompt)
        if shuffled or _has_menus(prompt, own) or _share_chosen(prompt, own) >= 0.5:
            for row in own:
                row.question = prompt
    return choices


def closed_questions(rows: Sequence[Row]) -> set[str]:
    """Those that Moodle marks itself, since the student wrote no words."""
    questions = _by_prompt(rows)
    closed = {prompt for prompt, own in questions.items() if _is_closed(prompt, own)}
    # A calculated question has other figures for each student.
    patterns = {prompt: _FIGURE.sub("#", prompt) for prompt, own in questions.items() if _has_only_figures(own)}
    versions = Counter(patterns.values())
    return closed | {prompt for prompt, pattern in patterns.items() if versions[pattern] >= _CALCULATED_VERSIONS}


def _by_prompt(rows: Sequence[Row]) -> dict[str, list[Row]]:
    questions = defaultdict(list)
    for row in rows:
        questions[row.question].append(row)
    return questions


def _is_closed(prompt: str, rows: Sequence[Row]) -> bool:
    if _has_menus(prompt, rows):
        return _GAP not in prompt
    given = _given(rows)
    if given and given.keys() <= _TRUTH_VALUES:
        return True
    # An option may since have been reworded, so nearly all is enough.
    return bool(given) and ";" in prompt and _share_chosen(prompt, rows) >= 0.9


def _has_menus(prompt: str, rows: Sequence[Row]) -> bool:
    if _DRAGGED_OR_MATCHED.search(prompt):
        return True
    return bool(_MENU.search(prompt)) and any(map(_PARTS.match, _given(rows)))


def _share_chosen(prompt: str, rows: Sequence[Row]) -> float:
    """Of the responses, the share that is made of the prompt's options. 1 if there are none."""
    options = set(_pieces(prompt)[1:])
    given = _given(rows)
    chosen = sum(count for text, count in given.items() if options.issuperset(_pieces(text)))
    return chosen / given.total() if given else 1


def _has_only_figures(rows: Sequence[Row]) -> bool:
    return all(map(_QUANTITY.fullmatch, _given(rows))) and not rows[0].question.startswith(("Question ", "Domanda "))


def _given(rows: Sequence[Row]) -> Counter[str]:
    """The responses or, if all are blank, the right answers."""
    responses = Counter(text for row in rows if (text := row.answer.strip()))
    return responses or Counter(entry for row in rows for entry in row.key)


def _pieces(text: str) -> list[str]:
    return [" ".join(piece.split()) for piece in _BETWEEN_OPTIONS.split(text[:MAX_ANSWER_CHARS])]
