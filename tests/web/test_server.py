"""The web server with clients that are slow in each way, around an application that only tells what it got."""

import json
import socket
import threading
from contextlib import suppress
from datetime import datetime
from http.client import HTTPConnection, IncompleteRead
from types import SimpleNamespace

import pytest
import requests
from flask import Flask, request

from lti_tool.db.base import now
from lti_tool.files.limits import MAX_FILE_BYTES, MEGABYTE
from lti_tool.web import clients, server
from lti_tool.web.arrival import arrived_at
from lti_tool.web.lms_waits import RequestPatience
from tests.support.servers import wait_for
from tests.support.stalls import FORM, is_open, stalled_connections

MOST_CONNECTIONS = 40
LARGE_REPLY = b"GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(server, "PATROL", 0)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_FILE_BYTES
    go_on = threading.Event()
    begun = []
    patience = RequestPatience()

    @app.route("/", methods=["GET", "POST"])
    def tell():
        return {"size": len(request.get_data()), "arrived": arrived_at().isoformat()}

    @app.get("/large")
    def large():
        begun.append("large")
        return b"a" * 8 * MEGABYTE

    @app.get("/busy")
    def busy():
        begun.append("busy")
        return str(go_on.wait(120))

    @app.get("/lms")
    def lms():
        with patience.waiting("site", shared=True):
            return busy()

    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    web = server.WebServer(app, listener, MOST_CONNECTIONS)
    thread = threading.Thread(target=web.run, daemon=True)
    thread.start()
    yield SimpleNamespace(port=port, url=f"http://127.0.0.1:{port}", go_on=go_on, begun=begun, stop=web.stop)
    go_on.set()
    web.stop()
    thread.join()


def ask(site, path):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("GET", path)
    return connection


def post(site, size):
    """A post whose body is still to be sent."""
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.request("POST", "/", headers={"Content-Length": size, "groupgrade.arrived": "2001-01-01"})
    return connection


def told(connection):
    return json.loads(connection.getresponse().read())


def test_more_stalled_clients_than_there_is_room_for_keep_nobody_out(site):
    with stalled_connections(site.port, 2 * MOST_CONNECTIONS) as stalled:
        assert requests.get(site.url, timeout=60).ok
        assert not is_open(stalled[0])
        assert is_open(stalled[-1])


def test_clients_that_read_nothing_take_no_thread_and_are_cut_off(site, monkeypatch):
    readers = [ask(site, "/large") for _ in range(server.THREADS + 1)]
    wait_for(lambda: len(site.begun) == len(readers))
    assert requests.get(site.url, timeout=60).ok
    with stalled_connections(site.port, 1) as (idle,):
        monkeypatch.setattr(clients, "LONGEST_SILENCE", 0.2)
        wait_for(lambda: not is_open(idle))
    with pytest.raises(IncompleteRead):
        readers[0].getresponse().read()


def test_requests_sent_ahead_do_not_pile_up_replies(site):
    with socket.create_connection(("127.0.0.1", site.port), timeout=60) as connection:
        connection.sendall(LARGE_REPLY * 3)
        while connection.recv(MEGABYTE):
            pass
    assert site.begun == ["large"]


def test_a_request_that_drips_is_cut_off_while_the_largest_upload_earns_its_time(site, monkeypatch):
    upload = post(site, MAX_FILE_BYTES)
    upload.send(b"a" * (MAX_FILE_BYTES // 2))
    monkeypatch.setattr(clients, "SENDING_TIME", 0.2)
    with socket.create_connection(("127.0.0.1", site.port)) as dripping:
        dripping.sendall(FORM)

        def cut_off():
            with suppress(ConnectionError):
                dripping.send(b"a")
            return not is_open(dripping)

        wait_for(cut_off)
    upload.send(b"a" * (MAX_FILE_BYTES // 2))
    assert told(upload)["size"] == MAX_FILE_BYTES


def test_unfinished_uploads_cannot_fill_the_disk(site, monkeypatch):
    monkeypatch.setattr(server, "MOST_UNFINISHED", 1000)
    hand_in = post(site, 20)
    hand_in.send(b"a" * 10)
    upload = post(site, 5000)
    upload.send(b"a" * 2000)
    wait_for(lambda: not is_open(upload.sock))
    hand_in.send(b"a" * 10)
    assert told(hand_in)["size"] == 20


def test_a_file_that_is_too_large_is_refused_by_the_application(site):
    refused = requests.post(site.url, b"a" * (clients.MOST_KEPT + MEGABYTE), timeout=60)
    assert (refused.status_code, refused.headers["Content-Type"]) == (413, "text/html; charset=utf-8")


def test_a_request_arrives_with_its_last_byte_however_long_it_then_waits(site):
    busy = [ask(site, "/busy") for _ in range(server.THREADS)]
    wait_for(lambda: len(site.begun) == len(busy))
    connection = post(site, 2)
    connection.send(b"a")
    before_the_last_byte = now()
    connection.send(b"a")
    # The server hangs up on a client that has left, so by then it has read what came before.
    with socket.create_connection(("127.0.0.1", site.port), timeout=60) as later:
        later.shutdown(socket.SHUT_WR)
        assert later.recv(1) == b""
    before_a_thread_is_free = now()
    site.go_on.set()
    assert before_the_last_byte <= datetime.fromisoformat(told(connection)["arrived"]) <= before_a_thread_is_free


def test_requests_that_wait_for_an_lms_leave_the_others_their_threads(site):
    waiting = [ask(site, "/lms") for _ in range(3 * server.THREADS)]
    wait_for(lambda: len(site.begun) == len(waiting))
    assert requests.get(site.url, timeout=60).ok


def test_a_request_in_hand_is_answered_when_the_server_stops(site):
    connection = ask(site, "/busy")
    wait_for(lambda: site.begun)
    site.stop()
    site.go_on.set()
    assert connection.getresponse().read() == b"True"
