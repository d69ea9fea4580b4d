import psutil
import requests

from tests.support.process import Running
from tests.support.servers import free_port, wait_for
from tests.support.world import Campus


def test_serve_restarts_what_dies_keeps_its_keys_and_stops_everything(tmp_path, databases):
    folder, database_url = tmp_path / ("a long folder name " * 6), databases.new()
    with Running("serve", folder, database_url=database_url, task_lease=3) as tool:
        keys = requests.get(f"{tool.url}/lti/jwks").json()
        assert (folder / "secret").stat().st_mode & 0o077 == 0
        assert "already running" in tool.run("serve", "--port", str(free_port())).stderr
        campus = Campus("moodle", tool.url)
        tool.register(campus.lms)
        link, teacher = campus.activity()

        for child in tool.children("-m workers") + tool.children("redis"):
            child.kill()
        campus.answer(link, "Canberra")
        teacher.grade({"Canberra": "Correct"})
        teacher.release()
        assert wait_for(lambda: link.grade("s1")).score == 2
        wait_for(lambda: teacher.get(teacher.question(), mode="groups").all("#open-c1"))

        family = tool.children()
        assert tool.stop() == 0
        assert psutil.wait_procs(family, timeout=5)[1] == []
        assert "Canberra" not in tool.log
        campus.close()

    with Running("serve", folder, port=tool.port, database_url=database_url) as tool:
        assert requests.get(f"{tool.url}/lti/jwks").json() == keys
        assert "1 of 1 graded" in teacher.get().text
