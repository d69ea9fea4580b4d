"""What the tests of pulled quizzes share."""

from lti_tool.sandbox.coursework import Question
from tests.support.pulling import FEEDBACK

ESSAY = Question(1, "<p>Capital of Australia?</p>", 4)
DRAWN = Question(2, "<p>Capital of Switzerland?</p>", 4, banked=True)
SHORT = Question(3, "Middle value?", 2, "short", ["median"])
CHOICE = Question(4, "Is 2 prime?", 4, "choice", ["yes"])


def quiz_of(world, kind="quiz", points=10):
    """Students 1 and 2 have the essay in different slots. Student 3 drew another, and student 4 has not finished."""
    quiz = world.allow_pulls().course.add_coursework(kind, "Quiz", [ESSAY, DRAWN, SHORT, CHOICE], points)
    world.course.hand_in(quiz, "s1", {1: "<p>Perth</p>", 3: "mean", 4: "no"})
    world.course.hand_in(quiz, "s1", {1: "<p>Sydney</p>", 3: "medain", 4: "yes"})
    world.course.hand_in(quiz, "s2", {3: "median", 1: "<p>Sydney</p>", 4: "no"})
    world.course.hand_in(quiz, "s3", {2: "<p>Bern</p>", 3: "median", 4: "yes"})
    world.course.hand_in(quiz, "s4", {1: "<p>Darwin</p>", 3: "", 4: "no"}, finished=False)
    return quiz


def graded(world, quiz):
    teacher = world.pull(quiz)
    teacher.add_mark("City", "1", FEEDBACK)
    teacher.grade({"Sydney": "City"})
    if quiz.kind == "quiz":
        teacher.grade({"medain": "Correct", "median": "Correct"}, question=2)
        teacher.grade({"Bern": "Correct"}, question=3)
    return teacher


def parts(quiz, user):
    return [(response.points, response.comment) for response in quiz.work[user].attempts[-1].responses]
