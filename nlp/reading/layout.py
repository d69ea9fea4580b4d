"""Spaces and line breaks: nothing in prose, but part of the meaning in a program, an outline or a matrix."""

import re
from itertools import pairwise

from nlp.reading.languages import any_of, in_any_language

_TAB_WIDTH = 4
# A longer line is taken for prose, which also bounds the time of the patterns below.
_LONGEST = 200
_STRING = re.compile(r"""("[^"\n]*"|(?<!\w)'[^'\n]*'(?!\w))""")
_PROGRAM_KEYWORDS = "if elif else for while repeat def class try except with function begin"
_KEYWORD = any_of(in_any_language(lambda rules: rules.typing.block_keywords).union(_PROGRAM_KEYWORDS.split()))
_STATEMENT = re.compile(
    rf"""
    [\w.\[\]]+\ ?[-+*/:]?=.*            # an assignment
    | [\w.]+\(.*\)                      # a call
    | {_KEYWORD}\b[^:]*[=<>(][^:]*:.*   # the head of a block
    | .*[{{}}] | .*[=()].*;             # a line as C ends it
    | return\ \w+;? | while\ \w+:
    """,
    re.VERBOSE,
)
# Outside its strings, code seldom has this many words in a row.
_SENTENCE = re.compile(r"(?<!\S)(?:[^\W\d_]{2,20},? ){3}[^\W\d_]{2}")
_KEYWORD_FIRST = re.compile(rf"{_KEYWORD}\b", re.IGNORECASE)
_BULLET = re.compile(r"[-*•] |\w{1,2}[.)] ")
_COMMENT = re.compile(r"(?:^| )(?:#|//) ")
_WORD = re.compile(r"[^\W\d_]{3}")


def is_program(text: str) -> bool:
    """Whether any line is a statement or an equation."""
    lines = (" ".join(_STRING.sub('""', line).split()) for line in text.splitlines())
    return any(_STATEMENT.fullmatch(line) and not _SENTENCE.search(line) for line in lines if len(line) <= _LONGEST)


def tidy(text: str) -> str:
    """Return `text` with single spaces. Its lines and their depths stay only where they can carry meaning."""
    lines = [line.expandtabs(_TAB_WIDTH) for line in text.splitlines() if line.strip()]
    if not (is_program(text) or _has_structure(lines)):
        return " ".join(text.split())
    # Depths are ranked, so that indenting by two spaces, by four or by tabs is all the same.
    widths = sorted(set(map(_indent, lines)))
    depths = {width: depth for depth, width in enumerate(widths)}
    return "\n".join(" " * depths[_indent(line)] + _single_spaced(line) for line in lines)


def _has_structure(lines: list[str]) -> bool:
    if not any(map(_WORD.search, lines)):
        return True
    if any(map(_COMMENT.search, lines[:-1])):
        return True
    return any(_opens_block(line, following, len(lines)) for line, following in pairwise(lines))


def _opens_block(line: str, following: str, line_count: int) -> bool:
    if _indent(following) <= _indent(line):
        return False
    signs = [line.rstrip().endswith(":"), _KEYWORD_FIRST.match(line.lstrip()), _BULLET.match(following.lstrip())]
    # With only two lines there is no doubt what belongs to what, so one sign could as well be wrapped prose.
    needed = 2 if line_count == 2 else 1
    return sum(map(bool, signs)) >= needed


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _single_spaced(line: str) -> str:
    """Spaces inside a string are part of it."""
    parts = _STRING.split(line.strip())
    return "".join(part if index % 2 else re.sub(r"\s+", " ", part) for index, part in enumerate(parts))
