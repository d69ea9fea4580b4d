"""What the people of two LMSs do when they share one tool."""

import jwt

from tests.support.servers import wait_for


def prepare_releases(campus, courses):
    """That many courses, each with a grade to release. Returns their teachers."""
    teachers = []
    for number in range(courses):
        course = campus.add_course(f"prepared-{number}", students=1)
        link, teacher = campus.activity(course=course)
        campus.launch("s1", link, course).answer("Canberra")
        teacher.grade({"Canberra": "Correct"})
        teachers.append(teacher)
    return teachers


def try_to_launch(campus):
    """A launch that names a key which the tool has yet to fetch, as after a rotation. Returns its status."""
    state, nonce, _ = campus.login()
    _, claims, signature = campus.lms.sign(campus.claims(nonce)).split(".")
    header = jwt.utils.base64url_encode(b'{"alg": "RS256", "kid": "rotated"}').decode()
    return campus.post_launch(state, f"{header}.{claims}.{signature}").status


def hand_in_and_release(campus, link, teacher):
    campus.answer(link, "Canberra", "Sydney")
    teacher.grade({"Canberra": "Correct", "Sydney": "Incorrect"})
    teacher.release()
    wait_for(lambda: set(teacher.states().values()) == {"sent"})
