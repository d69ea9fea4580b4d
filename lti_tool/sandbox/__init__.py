"""A practice LMS for the demo and the tests. It behaves as Moodle or as Canvas, and has no passwords."""

from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.gradebook import Grade
from lti_tool.sandbox.lms import PracticeLms

__all__ = ["Course", "Grade", "Link", "Person", "PracticeLms"]
