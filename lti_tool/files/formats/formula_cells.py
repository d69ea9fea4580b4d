"""Mending what Moodle does to an answer that starts with "=" when it writes a workbook.

In XLSX the answer becomes a formula with no value, which reads as a blank. In ODS it becomes half a tag, which
swallows the next cell and shifts the rest of the row.
"""

import io
import re
import zipfile

#: Stands for a text that the file no longer holds.
LOST = "#LOST!"

_UNEVALUATED = re.compile(rb'<c (r="\w{1,12}")[^<>]{0,200}+><f>([^<]*+)</f>(?:<v>#NAME\?</v>|<v ?/>|<v></v>)?</c>')
_UNCLOSED = re.compile(rb"(<table:table-cell [^<>]{0,300}+)(?=<)")
_MENDS = (
    ("xl/worksheets/", _UNEVALUATED, rb'<c \1 t="inlineStr"><is><t xml:space="preserve">=\2</t></is></c>'),
    (
        "content.xml",
        _UNCLOSED,
        rb'\1 office:value-type="string"><text:p>%b</text:p></table:table-cell>' % LOST.encode(),
    ),
)


def mended(archive: zipfile.ZipFile) -> bytes | None:
    """The workbook with those cells as text, or None if it has none."""
    changed = {}
    for name in archive.namelist():
        for prefix, damage, mend in _MENDS:
            if name.startswith(prefix) and damage.search(xml := archive.read(name)):
                changed[name] = damage.sub(mend, xml)
    if not changed:
        return None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or archive.read(name))
    return buffer.getvalue()
