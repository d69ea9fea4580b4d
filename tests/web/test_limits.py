import socket
from urllib.parse import urlsplit


def test_one_persons_flood_is_refused_and_touches_nobody_else(make_world):
    world = make_world(requests_per_minute=10)
    link, _ = world.activity()
    student = world.launch("s1", link)
    # Enough to pass the limit also when the minute turns half-way.
    pages = [student.get() for _ in range(22)]
    assert [page.status for page in pages[:10]] == [200] * 10
    assert "too many requests" in next(page for page in pages if page.status == 429).error
    assert world.launch("s2", link).get().status == 200


def test_an_upload_past_the_limit_is_refused_before_it_is_read(moodle):
    _, teacher = moodle.activity()
    address = urlsplit(teacher.home)
    head = f"POST {address.path}upload HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {10**10}\r\n"
    with socket.create_connection(("127.0.0.1", address.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=x\r\n\r\n".encode())
        connection.shutdown(socket.SHUT_WR)
        reply = connection.makefile("rb").read()
    assert b" 413 " in reply.splitlines()[0]
    assert b"50 MB at most" in reply
