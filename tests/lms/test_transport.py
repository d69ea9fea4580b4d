"""No reply can take unlimited time or room."""

import gzip

import pytest
from werkzeug import Response

from lti_tool.lms import transport
from lti_tool.lms.errors import LmsError, TransientError
from tests.support.servers import HttpServer
from tests.support.stalls import dripping_server

OK = b"HTTP/1.1 200 OK\r\n"
DRIPS = {
    "headers": (OK + b"X-Slow: ", b"a"),
    "body": (OK + b"Content-Length: 500\r\n\r\n", b"a"),
    "body of no stated length": (OK + b"Connection: close\r\n\r\n", b"a"),
    "chunks": (OK + b"Transfer-Encoding: chunked\r\n\r\n", b"1\r\na\r\n"),
    "interim replies": (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
    "redirect's body": (b"HTTP/1.1 302 Found\r\nLocation: /\r\nContent-Length: 500\r\n\r\n", b"a"),
}


@pytest.mark.parametrize("part", DRIPS)
def test_a_reply_that_drips_is_given_up_before_its_end(part):
    with dripping_server(*DRIPS[part]) as (url, all_sent), pytest.raises(TransientError, match="in time"):
        transport.exchange(transport.session(), "GET", url, timeout=0.2)
    assert not all_sent.is_set()


@pytest.mark.parametrize(("encoding", "pack"), [("identity", bytes), ("gzip", gzip.compress)])
def test_a_reply_is_limited_by_its_unpacked_size(monkeypatch, encoding, pack):
    monkeypatch.setattr(transport, "LARGEST_REPLY_MB", 1)
    lms = HttpServer()

    def fetch(size):
        lms.app = Response(pack(b"a" * size), headers={"Content-Encoding": encoding})
        return transport.exchange(transport.session(), "GET", lms.url, timeout=60).content

    assert fetch(2**20) == b"a" * 2**20
    with pytest.raises(LmsError, match="more than 1 MB"):
        fetch(2**20 + 1)
    lms.close()
