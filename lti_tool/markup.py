"""HTML as an LMS stores it, turned into the text that a reader would see."""

import re
from collections.abc import Mapping
from hashlib import blake2s
from typing import Protocol

from lxml import etree

from lti_tool.markers import marker

# A parser takes the "<y" of "x<y" for a tag and drops what follows. Editors write tags bare or with name=value.
_LONE_LESS_THAN = re.compile(r"<(?![!?]|/?[\w:-]{1,40}+(?:\s*+/?>|(?:\s++[\w:-]{1,40}+){1,4}+\s*+=\s*+[\"'\w#]))")
#: The parser is fed in pieces that end before a tag, so that it can be started afresh between them.
_PIECE = re.compile(r".{1,4096}[^<]*", re.DOTALL)
#: Characters of a text that are split into words at once.
_SLICE = 65_536
#: Open tags past which the parser is started afresh. No editor nests so deep.
_DEEPEST = 200
#: Pieces in a bracket from which it is too long to be an exponent or an index.
_LONG_BRACKET = 10
#: An inline picture's address is its whole content.
_LONGEST_NAME = 60

_UNSEEN = frozenset({"script", "style", "title", "template", "annotation"})
_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "pre", "blockquote"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "figure", "figcaption", "address", "summary"}
)
_MEDIA = frozenset({"img", "audio", "video", "source", "iframe", "embed"})
_SCRIPTS = {
    "sup": str.maketrans("0123456789+-−=n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼ⁿ"),
    "sub": str.maketrans("0123456789+-−=n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌ₙ"),
}
# Tags whose loss would change the meaning, with what is written before and after their text.
_BRACKETS = {
    "sup": ("^(", ")"),
    "sub": ("_(", ")"),
    **dict.fromkeys(("s", "del", "strike"), ("~~", "~~")),
    **{tag: (f"{tag[1:]}(", ")") for tag in ("mfrac", "msqrt", "mroot", "msup", "msub", "msubsup", "mrow")},
    **dict.fromkeys(("mi", "mn", "mo"), ("", " ")),
}


class Listener(Protocol):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...
    def end(self, tag: str) -> None: ...
    def data(self, text: str) -> None: ...


def text_of_html(html: str) -> str:
    """Return the text of `html`, with its lines, list items, table cells, and raised, lowered or struck-out parts.

    x<sup>2</sup> gives x², x<sup>a+b</sup> gives x^(a+b), and a picture gives [img: its description or name].
    """
    text = Text()
    parse(html, text)
    return text.written()


def media_fingerprint(html: str) -> str:
    """Changes with the address of any picture, sound or film in `html`, and so with the content of an inline one."""
    media = _Media()
    parse(html, media)
    return media.digest.hexdigest()


def parse(html: str, listener: Listener) -> None:
    """Tell `listener` of each tag and text in turn. No tree is built, so memory does not grow with the page."""
    nesting = _Nesting(listener)
    parser = None
    for piece in _PIECE.finditer(_LONE_LESS_THAN.sub("&lt;", html)):
        parser = parser or etree.HTMLParser(target=nesting, encoding="utf-8", huge_tree=True)
        parser.feed(piece[0].encode(errors="replace"))
        # libxml2 searches all open tags at each stray end tag. Closing them now and then keeps the time linear.
        if nesting.depth > _DEEPEST:
            parser.close()
            parser = None
    if parser:
        parser.close()


def _file_name(address: str) -> str:
    path = address.partition("?")[0].rstrip("/")
    return path.rpartition("/")[2][-_LONGEST_NAME:]


class _Media:
    def __init__(self) -> None:
        self.digest = blake2s()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _MEDIA:
            # The query is left out, since an LMS signs an address anew each time.
            path = attributes.get("src", "").partition("?")[0]
            self.digest.update(f"{path}\n".encode(errors="replace"))

    def end(self, tag: str) -> None:
        """Only opening tags matter."""

    def data(self, text: str) -> None:
        """Only opening tags matter."""


class _Nesting:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.data = listener.data
        self.depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.depth += 1
        self._listener.start(tag, attributes)

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._listener.end(tag)

    def close(self) -> None:
        """lxml requires this method."""


class Text:
    """A listener that writes down what it hears."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._gap = ""  # a space, cell border or line break, owed only if more text follows
        self._bullet = ""
        self._lists: list[int | None] = []  # items so far in each open list; None if it is not numbered
        self._brackets: list[int] = []  # where in the parts each open bracket is
        self._unseen = 0
        self._verbatim = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._unseen += tag in _UNSEEN
        self._verbatim += tag == "pre"
        if tag in _BLOCKS:
            self._gap = "\n"
        if tag in ("ul", "ol"):
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self._bullet = "• "
            if self._lists and (count := self._lists[-1]) is not None:
                self._lists[-1] = count + 1
                self._bullet = f"{count + 1}. "
        elif tag in ("td", "th") and self._gap != "\n":
            self._gap = " | "
        elif tag in _MEDIA:
            name = attributes.get("alt", "").strip() or _file_name(attributes.get("src", ""))
            self.data(marker(tag, name) if name else f"[{tag}]")
        elif tag in _BRACKETS:
            self._write(_BRACKETS[tag][0])
            self._brackets.append(len(self._parts))

    def end(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        self._verbatim -= tag == "pre"
        if tag in _BLOCKS:
            self._gap = "\n"
        if tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "li":
            self._bullet = ""
        elif tag in _BRACKETS and self._brackets:
            self._close_bracket(tag, self._brackets.pop())

    def data(self, text: str) -> None:
        if self._unseen:
            return
        if self._verbatim:
            self._write(text)
            return
        # Splitting a huge text at once would take some twenty times its size in memory.
        for start in range(0, len(text), _SLICE):
            piece = text[start : start + _SLICE]
            if piece[0].isspace():
                self._gap = self._gap or " "
            if words := piece.split():
                self._write(" ".join(words))
                self._gap = " " if piece[-1].isspace() else ""

    def written(self) -> str:
        return "".join(self._parts).strip()

    def _write(self, text: str) -> None:
        self._parts += (self._gap + self._bullet, text)
        self._gap = self._bullet = ""

    def _close_bracket(self, tag: str, start: int) -> None:
        inside = "".join(self._parts[start:]) if len(self._parts) - start < _LONG_BRACKET else None
        if inside == "":
            self._parts[start - 1] = ""
        elif inside and tag in _SCRIPTS and all(ord(sign) in _SCRIPTS[tag] for sign in inside):
            self._parts[start - 1 :] = [inside.translate(_SCRIPTS[tag])]
        else:
            self._parts.append(_BRACKETS[tag][1])
