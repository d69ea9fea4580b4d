"""Files of answers in, spreadsheets out. `reader` turns bytes into a table with `formats`, and that into a `Sheet` with
`reports`; `output` writes files. A new LMS's export is a module in `reports`, and a new file format one in `formats`.
What is pulled through an API belongs in `lms` instead. Imports only `messages`, `markup`, `markers` and the types
of `nlp`: no database, LMS or Flask.
"""

from lti_tool.files.errors import FileError
from lti_tool.files.reader import read_answers
from lti_tool.files.sheet import Row, Sheet

__all__ = ["FileError", "Row", "Sheet", "read_answers"]
