"""Canvas's names for the roles in a course."""

from lti_tool.sandbox.claims import VOCABULARY

MEMBERSHIP = {
    "teacher": [f"{VOCABULARY}membership#Instructor"],
    "assistant": [f"{VOCABULARY}membership#Instructor", f"{VOCABULARY}membership/Instructor#TeachingAssistant"],
    "student": [f"{VOCABULARY}membership#Learner"],
}
