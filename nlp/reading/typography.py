"""Characters that keyboards and word processors put in place of others."""

import re
import unicodedata

# Full-width and small forms, ligatures, and the italic letters of equation editors. NFKC is right for these, but
# not for a whole text: it turns x² into x2 and ℝ into R.
_VARIANT_RANGES = (
    (0xFF01, 0xFFEE),
    (0xFE50, 0xFE6B),
    (0xFB00, 0xFB06),
    (0x1D434, 0x1D467),
    (0x1D6E2, 0x1D714),
)
_VARIANTS = "µ…℃℉ℎĳĲ"
_STAND_INS = {
    "'": "‘’‚‛′´ʼ‹›",
    "''": "″",
    '"': "“”„‟«»",
    "-": "‐‑‒–—―−⁃˗➖﹘﹣－",
    "/": "⁄∕",
    "*": "∗",
    ":": "∶",
    ".": "。",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    # Soft hyphens, marks of writing direction, and others that can't be seen.
    "": "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\u2061\u2062\ufe0f\ufeff\x00",
}


def _plain_characters() -> dict[int, str]:
    variants = [chr(code) for first, last in _VARIANT_RANGES for code in range(first, last + 1)]
    table = {ord(variant): unicodedata.normalize("NFKC", variant) for variant in [*variants, *_VARIANTS]}
    return table | {ord(stand_in): plain for plain, stand_ins in _STAND_INS.items() for stand_in in stand_ins}


_PLAIN = _plain_characters()
_LOOSE = str.maketrans({"÷": "/", ",": ".", "μ": "u", "º": "°", "˚": "°", "∆": "δ", "œ": "oe", "æ": "ae", "→": ">"})
_OPTIONAL = re.compile(r"""[\s'"`^_*×✕·⋅∙•\u0300-\u036f]""")
# A hyphen between words, half of a dash or an arrow, and the x of 2x3.
_JOINER = re.compile(r"(?<=[^\W\d_]{2})-(?=[^\W\d_]{2})|-(?=[->])|(?<=\d)x(?=\d)")


def plain(text: str) -> str:
    """Return `text` in ordinary characters. This never changes what it means."""
    return unicodedata.normalize("NFC", text).translate(_PLAIN)


def stripped(text: str) -> str:
    """Return what is left without spaces, capitals, accents, quotes, and the signs of a product or a power."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", plain(text).translate(_LOOSE)).translate(_PLAIN)
    return _OPTIONAL.sub("", text.lower().translate(_LOOSE))


def loose(text: str) -> str:
    """Texts that agree in this may only be typed differently. They may also differ in meaning, so it is no wording."""
    return _JOINER.sub("", stripped(text))
