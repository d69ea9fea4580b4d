"""Files of answers in, spreadsheets out."""

from lti_tool.files.errors import FileError
from lti_tool.files.reader import read_answers
from lti_tool.files.sheet import Row, Sheet

__all__ = ["FileError", "Row", "Sheet", "read_answers"]
