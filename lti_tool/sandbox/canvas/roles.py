"""Canvas's names for the roles in a course (substitutions_helper.rb)."""

from lti_tool.sandbox.claims import VOCABULARY

MEMBERSHIP = {
    "teacher": [f"{VOCABULARY}membership#Instructor"],
    "assistant": [f"{VOCABULARY}membership#Instructor", f"{VOCABULARY}membership/Instructor#TeachingAssistant"],
    "student": [f"{VOCABULARY}membership#Learner"],
    "designer": [f"{VOCABULARY}membership#ContentDeveloper"],
}
#: An administrator is enrolled nowhere, and has these alone.
ADMINISTRATOR = [f"{VOCABULARY}institution/person#Administrator", f"{VOCABULARY}system/person#User"]
ENROLMENTS = {
    "teacher": "TeacherEnrollment",
    "assistant": "TaEnrollment",
    "student": "StudentEnrollment",
    "designer": "DesignerEnrollment",
}
