"""From a file's bytes to its answers. The content tells the format, since names are often wrong."""

from lti_tool.files.errors import FileError, excerpt, too_large
from lti_tool.files.formats import documents
from lti_tool.files.formats.delimited import decode, read_delimited
from lti_tool.files.formats.header import Table
from lti_tool.files.formats.layouts import Layout
from lti_tool.files.formats.workbook import is_workbook, read_workbook
from lti_tool.files.limits import MAX_FILE_BYTES
from lti_tool.files.reports import archives
from lti_tool.files.reports.attempts import Choice
from lti_tool.files.reports.canvas_quizzes import read_student_analysis
from lti_tool.files.reports.canvas_submissions import read_canvas_submissions
from lti_tool.files.reports.form_table import read_form
from lti_tool.files.reports.moodle_responses import Form, read_responses
from lti_tool.files.reports.moodle_submissions import Submission, read_submissions, sheet_of
from lti_tool.files.reports.moodle_worksheet import read_worksheet
from lti_tool.files.reports.plain_table import read_plain_table
from lti_tool.files.reports.rubric_columns import read_rubrics
from lti_tool.files.sheet import Sheet
from lti_tool.messages import N_

#: A file's bytes and its name.
File = tuple[bytes, str]

_WRONG_FILES: dict[Layout | None, str] = {
    Layout.OTHER_LANGUAGE: N_(
        "This seems to come from a Moodle in another language. Switch Moodle's language to English or Italian, "
        "in the menu under your name, and download it again."
    ),
    Layout.QUIZ_GRADES: N_(
        "This is Moodle's Grades report, or another that holds no answers. "
        "In the quiz, open Results, choose Responses with “response” ticked, and download that as “HTML table”."
    ),
    Layout.MOODLE_GRADEBOOK: N_(
        "This is Moodle's gradebook, which holds no answers. "
        "Download a quiz's Responses report, or an assignment's grading worksheet."
    ),
    Layout.CANVAS_GRADEBOOK: N_(
        "This is Canvas's gradebook, which holds no answers. Download the quiz's Student Analysis."
    ),
    Layout.ITEM_ANALYSIS: N_("This is Canvas's Item Analysis, which holds no answers. Download the Student Analysis."),
}
_OF_A_WORKBOOK = frozenset({"mimetype", "[Content_Types].xml", "xl/workbook.xml"})
_TABLES_AND_ARCHIVES = (".zip", ".csv", ".xlsx", ".ods")
_SPREADSHEET_ERRORS = frozenset({"#NAME?", "#NOME?"})


def read_answers(
    data: bytes,
    filename: str,
    *,
    companion: File | None = None,
    with_key: bool = True,
    attempts: Choice = "last",
) -> Sheet:
    """Read a plain table or an LMS's export, or raise `FileError`.

    `companion` is the grading worksheet of a submissions archive, or the other way round. Without `with_key`, the
    file's accepted answers are not read.
    """
    contents = [_content(*file) for file in [(data, filename), *([companion] if companion else [])]]
    submissions = next((content for content in contents if isinstance(content, list)), None)
    tables = [content for content in contents if isinstance(content, tuple)]
    layouts = [header.layout for (header, _), _ in tables]
    if companion and not (submissions and layouts == [Layout.WORKSHEET]):
        raise FileError(N_("Two files go together only as Moodle's submissions archive and its grading worksheet."))
    if isinstance(contents[0], Sheet):
        sheet = contents[0]
    elif tables:
        table, form = tables[0]
        sheet = _sheet(table, form, submissions, with_key, attempts)
    else:
        sheet = sheet_of(submissions or [])
    if spoiled := [row.line for row in sheet.rows if row.answer in _SPREADSHEET_ERRORS]:
        sheet.warn(
            N_("A spreadsheet seems to have taken the answer on line %(line)s for a formula. Use the original file."),
            line=spoiled[0],
        )
    return sheet


def _content(data: bytes, filename: str) -> Sheet | list[Submission] | tuple[Table, Form]:
    """Canvas's archive is a sheet by itself. Moodle's may still need its worksheet."""
    if len(data) > MAX_FILE_BYTES:
        raise too_large()
    if not data.strip():
        raise FileError(N_("%(filename)s is empty."), filename=excerpt(filename))
    archived = _archived(data) if data.startswith(b"PK") else None
    return archived or _table(data, filename)


def _archived(data: bytes) -> Sheet | list[Submission] | None:
    with archives.opened(data) as archive:
        paths = archive.namelist()
        if found := read_submissions(archive) or read_canvas_submissions(archive):
            return found
    if _OF_A_WORKBOOK.isdisjoint(paths) and any(path.lower().endswith(_TABLES_AND_ARCHIVES) for path in paths):
        raise FileError(N_("This archive holds other tables or archives. Unpack it, and give the file that is inside."))
    return None


def _read_table(data: bytes) -> tuple[Table | None, Form]:
    if is_workbook(data):
        return read_workbook(data), "spreadsheet"
    if data.startswith(b"%PDF"):
        raise FileError(N_("A PDF cannot be read. Download the report as “HTML table” or CSV."))
    text = decode(data)
    if documents.is_html(text):
        return documents.read_html(text), "html"
    if documents.is_json(text):
        return documents.read_json(text), "json"
    return read_delimited(text), "spreadsheet"


def _table(data: bytes, filename: str) -> tuple[Table, Form]:
    table, form = _read_table(data)
    if table is None:
        raise FileError(
            N_(
                "%(filename)s has no column named “answer” and no questions as headers, and is not Moodle's Responses "
                "report or grading worksheet, or Canvas's Student Analysis, in English or Italian."
            ),
            filename=excerpt(filename),
        )
    return table, form


def _sheet(table: Table, form: Form, submissions: list[Submission] | None, with_key: bool, attempts: Choice) -> Sheet:
    header, records = table
    match header.layout:
        case Layout.PLAIN:
            sheet = read_plain_table(header, records, with_key=with_key)
            read_rubrics(header, sheet)
        case Layout.FORM:
            sheet = read_form(header, records, attempts)
        case Layout.RESPONSES:
            sheet = read_responses(header, records, attempts, form, with_key=with_key)
        case Layout.WORKSHEET:
            sheet = read_worksheet(header, records, submissions)
        case Layout.CLASSIC_QUIZ | Layout.NEW_QUIZ:
            sheet = read_student_analysis(header, records, attempts)
        case wrong:
            raise FileError(_WRONG_FILES[wrong])
    if not sheet.rows and sheet.left_out:
        raise FileError(N_("No row of this file has an answer that was handed in."))
    if not sheet.rows:
        raise FileError(N_("There are no answers under the header on line %(line)s."), line=header.line)
    sheet.left_out.sort(key=lambda row: row.line)
    return sheet
