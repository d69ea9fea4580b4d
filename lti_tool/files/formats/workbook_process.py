"""A process with bounded memory: a workbook on standard input, its visible sheets as JSON on standard output."""

import contextlib
import datetime
import io
import json
import resource
import sys
import zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from lti_tool.files.formats.formula_cells import mended
from lti_tool.files.limits import MAX_CELLS, MAX_FILE_BYTES, MEGABYTE

#: Exit statuses, clear of those that Python itself uses.
TOO_LARGE = 3
TOO_MANY_CELLS = 4
_MEMORY = 1024 * MEGABYTE


def _text(cell: object) -> str:
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float():
            # What the spreadsheet shows: student 1234 and not 1234.0, 0.3 and not 0.30000000000000004.
            return str(int(cell)) if cell.is_integer() and abs(cell) < 1e21 else f"{cell:.15g}"
        case CellError():
            return cell.value
        case datetime.datetime():
            return cell.isoformat(" ", "seconds")
        case _:
            return str(cell)


def _main() -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS refuses the limit.
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    data = sys.stdin.buffer.read()
    if zipfile.is_zipfile(io.BytesIO(data)):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                return TOO_LARGE
            data = mended(archive) or data
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets: dict[str, list[list[str]]] = {}
    cells = characters = 0
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        cells += (sheet.total_height + 1) * sheet.width
        if cells > MAX_CELLS:
            return TOO_MANY_CELLS
        rows = sheet.to_python(preserve_errors=True)
        above: list[list[str]] = [[]] * (sheet.start[0] if sheet.start else 0)
        sheets[about.name] = above + [[_text(cell) for cell in row] for row in rows]
        # Cells share their strings in the file, so its size does not bound their text.
        characters += sum(len(cell) for row in sheets[about.name] for cell in row)
        if characters > MAX_FILE_BYTES:
            return TOO_LARGE
    sys.stdout.write(json.dumps(sheets))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(_main())
    except MemoryError:
        sys.exit(TOO_LARGE)
    except CalamineError as error:
        sys.exit(TOO_MANY_CELLS if "Cell limit" in str(error) else str(error))
