"""From a file's bytes to its answers. The content tells the format, since names are often wrong."""

from lti_tool.files.delimited import read_delimited
from lti_tool.files.errors import FileError, excerpt, too_large
from lti_tool.files.limits import MAX_FILE_BYTES
from lti_tool.files.plain_table import read_plain_table
from lti_tool.files.sheet import Sheet
from lti_tool.files.workbook import is_workbook, read_workbook
from lti_tool.messages import N_


def read_answers(data: bytes, filename: str, *, with_key: bool = True) -> Sheet:
    """Read a plain table, or raise `FileError`. Without `with_key`, the `key` column is one like any other."""
    if len(data) > MAX_FILE_BYTES:
        raise too_large()
    if not data.strip():
        raise FileError(N_("%(filename)s is empty."), filename=excerpt(filename))
    table = read_workbook(data) if is_workbook(data) else read_delimited(data)
    if table is None:
        raise FileError(
            N_("%(filename)s has no column named “answer”. It must be a CSV, TSV, XLSX or ODS table with that header."),
            filename=excerpt(filename),
        )
    return read_plain_table(*table, with_key=with_key)
