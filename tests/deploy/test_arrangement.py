"""The Compose file's arrangement as plain processes: TLS proxy, two web servers, two workers, and no shared disk."""

import json
import os
import secrets
import ssl
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.process import Running
from tests.support.servers import free_port, redis_server, wait_for
from tests.support.stalls import stalled_connections
from tests.support.world import Campus

CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"
# The real file under options that keep Caddy on loopback and out of the machine's trust store.
LOCAL = f"""{{
    admin off
    skip_install_trust
    local_certs
    default_bind 127.0.0.1
    auto_https disable_redirects
}}
import "{CADDYFILE}"
"""


@contextmanager
def proxy(folder, port, upstreams):
    (folder / "Caddyfile").write_text(LOCAL)
    homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder))
    environment = os.environ | homes | {"DOMAIN": f"localhost:{port}", "UPSTREAMS": " ".join(upstreams)}
    with subprocess.Popen(["caddy", "run"], cwd=folder, env=environment) as process:
        try:
            yield wait_for(lambda: next(folder.rglob("root.crt"), None))
        finally:
            process.terminate()


def healthy(url):
    with suppress(requests.ConnectionError):
        return requests.get(f"{url}/healthz").ok


def test_the_whole_job_over_https(tmp_path, postgresql, monkeypatch):
    port, token = free_port(), secrets.token_hex(16)
    url = f"https://localhost:{port}"
    with ExitStack() as stack:
        shared = {
            "base_url": url,
            "secret": secrets.token_hex(32),
            "database_url": postgresql.new(),
            "redis_url": stack.enter_context(redis_server()),
            "metrics_token": token,
            "log_format": "json",
            "log_level": "info",
        }
        webs = [Running("serve", tmp_path / f"web{n}", workers=0, web_processes=1, **shared) for n in (1, 2)]
        workers = [Running("worker", tmp_path / f"worker{n}", **shared) for n in (1, 2)]
        for running in workers + webs:
            stack.callback(running.stop)
        certificate = stack.enter_context(proxy(tmp_path, port, [f"127.0.0.1:{web.port}" for web in webs]))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        wait_for(lambda: healthy(url), 600)

        campus = Campus("canvas", url)
        stack.callback(campus.close)
        webs[0].register(campus.lms)
        link, teacher = campus.activity()
        tls = ssl.create_default_context(cafile=certificate)
        # The proxy passes half-sent bodies on, and they are more than the web servers have threads.
        with stalled_connections(port, 100, partial(tls.wrap_socket, server_hostname="localhost")):
            campus.answer(link, "Canberra", "Sydney")
        wait_for(lambda: teacher.get(teacher.question(), mode="groups").all("#open-c2"), 120)
        teacher.grade({"Canberra": "Correct", "Sydney": "Incorrect"})

        assert requests.get(f"{url}/metrics").status_code == 404
        scraped = requests.get(f"{url}/metrics", headers={"Authorization": f"Bearer {token}"}).text
        samples = [sample for family in text_string_to_metric_families(scraped) for sample in family.samples]
        assert [sample.value for sample in samples if sample.name == "groupgrade_up"] == [1, 1, 1]
        assert any(sample.labels.get("route") == "grading.show" and sample.value for sample in samples)
        assert requests.get(f"{url}/courses/en").status_code == 404, "the practice LMS is not served"

        # Either half is enough.
        webs[0].stop()
        workers[0].stop()
        wait_for(lambda: all(teacher.post(f"{teacher.question()}/analysis").status == 200 for _ in range(3)))
        assert teacher.release().status == 200
        wait_for(lambda: set(teacher.states().values()) == {"sent"})
        assert (link.grade("s1").score, link.grade("s2").score) == (2, 0)

    for web in webs:
        lines = [json.loads(line) for line in web.log.splitlines() if line.startswith("{")]
        assert "grading.show" in {line.get("route") for line in lines}
    logs = "".join(running.log for running in webs + workers)
    private = (teacher.token, teacher.home.split("/")[-2], shared["secret"], token, "Sydney", "Student 1", "eyJ")
    assert [word for word in private if word in logs] == []
    assert not [path for running in webs + workers for path in running.data_dir.iterdir() if path.suffix != ".lock"]
