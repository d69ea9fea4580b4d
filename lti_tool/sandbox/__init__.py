"""A practice LMS for the demo and the tests. It behaves as Moodle or as Canvas, and has no passwords. From the bottom
up: the data (`gradebook`, `coursework`, `classroom`), the `site` that holds it, a `flavour` for each LMS, the pages and
LTI's handshake, and `lms`, which puts them together. A new LMS is a folder like `moodle` with a subclass of `Flavour`,
listed in `lms.FLAVOURS`. A new kind of source is a `Coursework.kind`, served by that folder. Imports nothing of the
tool's, so that the two cannot share a mistake.
"""

from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.gradebook import Grade
from lti_tool.sandbox.lms import PracticeLms

__all__ = ["Course", "Grade", "Link", "Person", "PracticeLms"]
