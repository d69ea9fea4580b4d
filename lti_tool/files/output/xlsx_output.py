"""XLSX, which opens alike in every language's Excel."""

import io
from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook

#: Excel's limit.
_CELL_CHARS = 32_767

Cell = str | float | None


def xlsx_bytes(columns: Sequence[tuple[str, int]], rows: Iterable[Sequence[Cell]]) -> bytes:
    """`columns` has each one's heading and width. Text is stored as text, so no cell is a formula or a link."""
    buffer = io.BytesIO()
    # in_memory: students' text stays out of temporary files.
    with Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        bold = workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for column, (heading, width) in enumerate(columns):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, heading, bold)
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if isinstance(cell, str) and cell:
                    sheet.write_string(line, column, _plain(cell))
                elif isinstance(cell, int | float):
                    sheet.write_number(line, column, cell)
    return buffer.getvalue()


def _plain(text: str) -> str:
    # XlsxWriter takes a text between these tags for its own rich text, and writes it as XML without escaping.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    return text if len(text) <= _CELL_CHARS else text[: _CELL_CHARS - 1] + "…"
