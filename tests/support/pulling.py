"""What the tests of pulled work share."""

FEEDBACK = "Not the capital: p<0.05 & è <b>così</b>\nSecond line"


def graded(world, **settings):
    """Student 1 is right, student 2 is wrong, and student 3 is not graded."""
    assignment = world.allow_pulls().assignment("Canberra", "Sydney", "x<y", **settings)
    teacher = world.pull(assignment)
    teacher.add_mark("City", "0.5", FEEDBACK)
    teacher.grade({"Canberra": "Correct", "Sydney": "City"})
    return assignment, teacher


def release(world, teacher):
    teacher.release()
    world.work()


def pull_again(world, teacher):
    teacher.post("pull")
    world.work()
    return teacher.get()


def cell(coursework, user):
    grade = coursework.grade(user)
    return grade.score, grade.comments


def settle(world, teacher, student, name):
    teacher.post("deliveries", **{name: teacher.deliveries()[student].select_one(f"[name={name}]")["value"]})
    world.work()
