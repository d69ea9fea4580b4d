"""A grade in words, as plain text for the LMS: each question, the points made and missed, then the comment."""

from lti_tool.grading.release.parts import Line, Part, Verdict
from lti_tool.messages import N_
from lti_tool.translations import catalogue, number

#: The characters that are quoted from the start and the end of a long question. Many differ only in how they end.
_QUOTED_START = 60
_QUOTED_END = 50
_NUMBERED = N_("Question %(number)s, “%(prompt)s” (%(points)s/%(maximum)s)")
_UNNUMBERED = "“%(prompt)s” (%(points)s/%(maximum)s)"
_LINES: dict[str, str] = {
    Verdict.WHOLE: N_("The answer as a whole (%(points)s)"),
    Verdict.LEVEL: "• %(statement)s (%(points)s/%(most)s)",
    Verdict.MADE: "✓ %(statement)s (%(points)s/%(most)s)",
    Verdict.MISSED: N_("✗ Missing: %(statement)s (%(points)s/%(most)s)"),
    Verdict.MISTAKE: N_("✗ Mistake: %(statement)s (%(points)s)"),
    Verdict.AVOIDED: N_("✓ Avoided: %(statement)s"),
    Verdict.SURPLUS: N_("✓ %(statement)s (more than was asked for)"),
    Verdict.UNNEEDED: N_("• Not needed: %(statement)s"),
}


class Phrasing:
    def __init__(self, language: str) -> None:
        self._language = language
        self._gettext = catalogue(language).gettext

    def heading(self, part: Part, prompt: str) -> str:
        """It quotes the question, since random questions have another number for each student."""
        values = self._figures(part.points, part.maximum) | {"number": part.number or "", "prompt": _quoted(prompt)}
        return self._gettext(_NUMBERED if part.number else _UNNUMBERED) % values

    def rest(self, points: float, maximum: float) -> str:
        return self._gettext(N_("Other questions (%(points)s/%(maximum)s)")) % self._figures(points, maximum)

    def body(self, part: Part) -> str:
        if not part.lines:
            return self._gettext(N_("No answer."))
        rows = [self._line(line) if part.itemised else line.feedback for line in part.lines if line.is_told]
        if part.adjustment:
            signed = ("+" if part.adjustment > 0 else "") + number(part.adjustment, self._language)
            rows.append(self._gettext(N_("Adjustment: %(points)s")) % {"points": signed})
        return "\n".join(filter(None, [*rows, part.comment]))

    def _line(self, line: Line) -> str:
        values = {
            "statement": f"{line.statement}: {line.level}" if line.level else line.statement,
            "points": number(line.points, self._language),
            "most": number(line.most, self._language),
        }
        said = self._gettext(_LINES[line.verdict]) % values
        return f"{said}. {line.feedback}" if line.feedback else said

    def _figures(self, points: float, maximum: float) -> dict[str, str]:
        return {"points": number(points, self._language), "maximum": number(maximum, self._language)}


def _quoted(prompt: str) -> str:
    text = " ".join(prompt.split())
    if len(text) <= _QUOTED_START + _QUOTED_END:
        return text
    start = text[:_QUOTED_START].rsplit(" ", 1)[0]
    end = text[-_QUOTED_END:].split(" ", 1)[-1]
    return f"{start} … {end}"
