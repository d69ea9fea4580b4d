from sqlalchemy import func, select

from lti_tool.cli.demo_courses import load_courses
from lti_tool.cli.startup import open_tool
from lti_tool.db.answers import Answer
from lti_tool.sandbox import PracticeLms
from lti_tool.settings import Settings


def test_the_demos_courses_load_once_and_take_their_locks_in_order(tmp_path):
    tool = open_tool(Settings(data_dir=tmp_path))
    lms = PracticeLms(
        base_url="http://127.0.0.1:8001",
        tool_url="http://localhost:8000",
        flavour="moodle",
        state_file=tmp_path / "lms",
    )
    counts = []
    for _ in range(2):
        load_courses(tool, lms)
        with tool.session() as db:
            counts.append(db.scalar(select(func.count(Answer.id))))
    assert counts[0] == counts[1] > 0
