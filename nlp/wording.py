"""Wordings: answers that are the same after a normalisation that never merges meanings."""

import re
import unicodedata

# NFKC would do this too, but it also turns x² into x2.
_TYPOGRAPHY = str.maketrans("‘’‚“”„−‐‑", "'''\"\"\"---", "\u00ad\u200b\u2060\ufeff\x00")
_TOKEN = re.compile(r"\w+")
_GENOTYPE = re.compile(r"(?:(\w)\1)+")
_OPENING_WORD = re.compile(r"[^\W\d_]{1,2}(?=[ '][^\W\d_]{2})")
# One full stop only, since 0.9... is not 0.9, and "!" only after a word, since n! is not n.
_CLOSING_MARK = re.compile(r"(?<=[^. ]) ?\.$|(?<=[^\W\d_]{3}) ?!{1,9}$")


def wording_of(text: str) -> str:
    """Return `text` without differences of spacing, typography, ordinary capitals and closing punctuation.

    Signs, digits and accents stay. So does letter case where it can carry meaning: Co and CO, mW and MW, Aa and aa.
    A blank answer gives "".
    """
    text = " ".join(unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY)).split())
    while closing := _CLOSING_MARK.search(text, max(0, len(text) - 10)):
        text = text[: closing.start()]
    if text.isupper() and any(len(token) > 3 and _is_plain_word(token) for token in _TOKEN.findall(text)):
        return _TOKEN.sub(lambda token: _lower_if(token[0], token[0].isalpha() and not _is_genotype(token[0])), text)
    if opening := _OPENING_WORD.match(text):
        text = _lower_if(opening[0], opening[0].istitle() and not _is_genotype(opening[0])) + text[opening.end() :]
    return _TOKEN.sub(lambda token: _lower_if(token[0], _is_plain_word(token[0])), text)


def _is_plain_word(token: str) -> bool:
    return len(token) > 2 and token.isalpha() and (token.istitle() or token.isupper()) and not _is_genotype(token)


def _is_genotype(token: str) -> bool:
    return _GENOTYPE.fullmatch(token.lower()) is not None


def _lower_if(token: str, condition: bool) -> str:
    return token.lower() if condition else token
