"""Ordinary capitals, which start a sentence or a name, and telling ones: Co and CO, mW and MW, Aa and aa."""

import re
from string import ascii_lowercase

from nlp.reading.languages import any_of, in_any_language

SHORT_WORDS = in_any_language(lambda rules: rules.typing.short_words)
LETTER_WORDS = in_any_language(lambda rules: rules.typing.letter_words)
_ONE_LETTER = LETTER_WORDS | in_any_language(lambda rules: rules.typing.elided_letters)
_REPLIES = in_any_language(lambda rules: rules.typing.replies)
_AFTER_NAMES = in_any_language(lambda rules: rules.typing.after_names)

_TOKEN = re.compile(r"\w+")
_GENOTYPE = re.compile(r"(?:(\w)\1++)++|x++y++")
# Milli and mega, pico and peta, bits and bytes, and the two calories.
_UNIT = re.compile(r"[mp](?:mol|bar|bit|byte|sec|ohm|rad|cal|eq|hz|pa|ev|wh|ah|sv|gy)s?|[kmgt](?:bps|ib)|cal")
_CODE_BEFORE = re.compile(r"(?:[=<>^*\\{@$] ?|\w[.(\[]['\"]?)$")
_CODE_AFTER = re.compile(r" ?[-+*/!]?[=<>^*]|[(\[{]|\.\w")
_WORD_BEFORE = re.compile(r"(?:^|[^\W\d_][,.;:!?]? )$")
_WORD_AFTER = re.compile(r"[ '](?:[^\W\d_]|\d+ [^\W\d_]{3})")
# What follows a letter that names something: "A is dominant", "A and B".
_AFTER_NAME = re.compile(rf" (?:{any_of(_AFTER_NAMES)}|\w)\b", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:^|[.!?] )$")
# The patterns that look back need no more characters than this.
_CONTEXT = 3


def without_ordinary_capitals(text: str) -> str:
    if text in _REPLIES:
        return text.lower()
    shouted = text.isupper() and any(len(token) > 3 and _is_word(token) for token in _TOKEN.findall(text))
    return _TOKEN.sub(lambda token: token[0].lower() if _is_ordinary(token, shouted) else token[0], text)


def _is_ordinary(match: re.Match[str], shouted: bool) -> bool:
    token, text = match[0], match.string
    if not (token.istitle() or token.isupper()):
        return False
    before = text[max(0, match.start() - _CONTEXT) : match.start()]
    if _CODE_BEFORE.search(before) or _CODE_AFTER.match(text, match.end()):
        return False
    if len(token) > 2:
        return _is_word(token)
    starts_phrase = bool(_WORD_BEFORE.search(before) and _WORD_AFTER.match(text, match.end()))
    if token.lower() in SHORT_WORDS:
        return shouted or (token.istitle() and starts_phrase)
    if token.lower() not in _ONE_LETTER or not starts_phrase:
        return False
    if text.startswith("'", match.end()):
        return True
    is_article = token.lower() in LETTER_WORDS and not _AFTER_NAME.match(text, match.end())
    return is_article and (shouted or bool(_SENTENCE_START.search(before)))


def _is_word(token: str) -> bool:
    """Whether it is letters that are no genotype, no unit, and no run such as the ABC of a gamete or a triangle."""
    lower = token.lower()
    return token.isalpha() and not (_GENOTYPE.fullmatch(lower) or _UNIT.fullmatch(lower) or lower in ascii_lowercase)
