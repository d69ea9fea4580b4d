"""What the engine knows of each language: one module of word lists and patterns, and its entry in `RULES`.

docs/engine.md says what else a new language needs.
"""

from collections.abc import Callable, Iterable

from nlp.reading.languages.english import ENGLISH
from nlp.reading.languages.italian import ITALIAN
from nlp.reading.languages.rules import Rules

RULES = {rules.code: rules for rules in (ENGLISH, ITALIAN)}


def in_any_language(words_of: Callable[[Rules], Iterable[str]]) -> frozenset[str]:
    """Join one list of every language, for wordings and guides, which are not told theirs."""
    return frozenset(word for rules in RULES.values() for word in words_of(rules))


def any_of(patterns: Iterable[str]) -> str:
    """Return a regular expression that matches any one of `patterns`."""
    return f"(?:{'|'.join(sorted(patterns))})"
