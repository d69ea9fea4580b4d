from datetime import UTC, datetime, timedelta

from urllib3.util import SKIP_HEADER

from lti_tool.sandbox import claims
from lti_tool.sandbox.canvas.scores import EXTENSION


def test_comments_append_and_the_result_has_the_last(canvas):
    for comment in ("first", "first", "second", None):
        assert canvas.post(comment=comment).ok
    canvas.link.override("s1", 8, "teacher")
    assert canvas.link.grade("s1").comments == ["first", "first", "second", "teacher"]
    [result] = canvas.results().json()
    assert (result["resultScore"], result["comment"]) == (8, "second")


def test_a_score_makes_work_late_unless_it_is_no_new_submission(canvas):
    canvas.link.due_at = datetime.now(UTC) - timedelta(days=1)
    in_time = canvas.link.due_at - timedelta(hours=1)
    canvas.post(scoreGiven=None, activityProgress="Submitted", submission={"submittedAt": in_time.isoformat()})
    canvas.post(**{EXTENSION: {"new_submission": False}})
    grade = canvas.link.grade("s1")
    assert (grade.score, grade.attempts, grade.submitted_at, grade.late) == (5, 1, in_time, False)
    canvas.post()
    grade = canvas.link.grade("s1")
    assert (grade.attempts, grade.late) == (2, True)


def test_equal_timestamps_pass_and_older_ones_do_not(canvas):
    times = ["2020-01-01T10:00:00.500Z", "2020-01-01T10:00:00.500Z", "2020-01-01T10:00:00.499Z"]
    assert [canvas.post(timestamp=time).status_code for time in times] == [200, 200, 400]


def test_the_gradebook_is_rescaled_and_the_result_is_not(canvas):
    canvas.post(scoreGiven=5, scoreMaximum=4)
    [result] = canvas.results().json()
    assert (canvas.link.grade("s1").score, result["resultScore"], result["resultMaximum"]) == (12.5, 5, 4)


def test_a_post_without_a_score_clears_the_grade_unless_preserved(canvas):
    canvas.link.override("s1", 7)
    canvas.post(scoreGiven=None, **{EXTENSION: {"preserve_score": True}})
    assert canvas.link.grade("s1").score == 7
    assert "resultScore" not in canvas.results().json()[0]
    canvas.post(**{EXTENSION: {"prioritize_non_tool_grade": True}})
    assert canvas.link.grade("s1").score == 7
    canvas.post(scoreGiven=None)
    assert canvas.link.grade("s1").score is None


def test_refusals_name_their_cause_and_store_nothing(canvas):
    def refusal(**fields):
        reply = canvas.post(**fields)
        assert reply.status_code == 422
        return reply.json()["errors"]["message"]

    assert refusal(userId="t1") == "User not found in course or is not a student"
    assert refusal(scoreGiven=-1) == "ScoreGiven must be greater than or equal to 0"
    assert refusal(scoreMaximum=None) == "ScoreMaximum not supplied when ScoreGiven present."
    assert canvas.post(submission={"submittedAt": "2999-01-01T00:00:00Z"}).status_code == 400
    canvas.link.published = False
    assert refusal() == "This assignment is still unpublished"
    canvas.course.concluded = True
    assert refusal().startswith("This course has concluded.")
    assert canvas.link.grade("s1") is None


def test_listings_are_paged_with_case_sensitive_bookmarks(canvas):
    def pages(url):
        while url:
            reply = canvas.call("GET", url)
            yield reply
            url = reply.links.get("next", {}).get("url")

    students = canvas.enrol(110)
    for student in students[:20]:
        canvas.link.override(student.id, 1)
    assert [len(reply.json()) for reply in pages(canvas.service("results"))] == [10, 10]
    assert [row["userId"] for row in canvas.results(user_id="s15").json()] == ["s15"]
    replies = list(pages(canvas.course.memberships_url))
    assert [one["user_id"] for reply in replies for one in reply.json()["members"]] == list(canvas.course.people)
    assert list(replies[0].links) == ["current", "next", "first", "last"]
    assert canvas.call("GET", replies[0].links["next"]["url"].lower()).status_code == 400


def test_a_user_agent_is_required(canvas):
    assert canvas.call("GET", canvas.course.memberships_url, {"User-Agent": SKIP_HEADER}).status_code == 403


def test_a_student_who_teaches_elsewhere_has_the_institution_role(canvas):
    canvas.lms.add_course("c2", "Other").enrol("s1", "Student 001", role="teacher")
    roles = canvas.lms.launch_claims(canvas.course, canvas.student, canvas.link, "n")[claims.LTI + "roles"]
    assert claims.VOCABULARY + "institution/person#Instructor" in roles
    assert claims.VOCABULARY + "membership#Instructor" not in roles
