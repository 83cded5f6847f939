"""`serve` over a real socket. What it answers is tested in web/site_test.cc."""

import http.client
import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest


def request(server, method, path, body=None, headers=None):
    connection = http.client.HTTPConnection(urlsplit(server).netloc, timeout=60)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def test_it_listens_on_loopback_and_forbids_outside_content(server):
    assert urlsplit(server).hostname == "127.0.0.1"
    status, page, headers = request(server, "GET", "/?from=a-link")
    assert status == 200
    assert "<title>Boxilies" in page
    assert "default-src 'self'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status", "cause"),
    [
        ("GET", "/", None, {"Host": "other.test"}, 403, "Host header"),
        ("POST", "/api/game", "{}", {"Origin": "http://other.test"}, 403, "may not use"),
        ("GET", "/%2e%2e/CMakeLists.txt", None, {}, 404, "no page"),
        ("GET", "/" + "a" * 9000, None, {}, 414, "too long"),
        ("POST", "/api/" + "a" * 5000, "{}", {}, 404, "no such call"),
        ("POST", "/api/position", " " * 70_000, {}, 413, "larger than"),
        ("POST", "/api/position", [b" " * 35_000] * 2, {}, 413, "larger than"),
        ("POST", "/api/position", '{"moves": "7@a1"}', {}, 400, "7@a1"),
        ("PUT", "/", "", {}, 405, "GET"),
        (
            "POST",
            "/api/game",
            "--a--",
            {"Content-Type": "multipart/form-data; boundary=a"},
            415,
            "JSON",
        ),
    ],
    ids=["host", "origin", "path", "address", "call", "body", "chunks", "move", "method", "parts"],
)
def test_a_bad_request_gets_a_4xx_with_the_cause(
    server, method, path, body, headers, status, cause
):
    answer = request(server, method, path, body, headers)
    assert answer[0] == status
    assert cause in json.loads(answer[1])["error"]


def test_slow_and_idle_requests_leave_room_for_others(server):
    turned_away = threading.Event()

    def ask_for_hints(_):
        status = request(server, "POST", "/api/hints", '{"game": "five-by-five"}')[0]
        if status == 429:
            turned_away.set()
        return status

    address = urlsplit(server)
    with socket.create_connection((address.hostname, address.port)), ThreadPoolExecutor(6) as pool:
        statuses = pool.map(ask_for_hints, range(6))
        assert turned_away.wait(30)
        assert request(server, "POST", "/api/position", "{}")[0] == 200
        assert set(statuses) == {200, 429}
    assert request(server, "POST", "/api/move", '{"opponent": "random"}')[0] == 200


def test_a_crowd_is_answered_while_others_dawdle(server):
    address = urlsplit(server)
    with ExitStack() as stack, ThreadPoolExecutor(64) as pool:
        slow = [
            stack.enter_context(socket.create_connection((address.hostname, address.port)))
            for _ in range(40)
        ]
        for connection in slow:
            connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n")
        assert request(server, "GET", "/")[0] == 200
        # Had the server waited for one of them, it would have given that one up.
        for connection in slow:
            connection.sendall(b"\r\n")
            assert connection.recv(12) == b"HTTP/1.1 200"
        answers = pool.map(lambda _: request(server, "POST", "/api/position", "{}"), range(400))
        assert {status for status, _, _ in answers} == {200}


def test_a_body_is_read_as_it_is_whatever_its_type_says(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert request(server, "POST", "/api/position", "{}" + " " * 9200, form)[0] == 200


def test_a_huge_body_in_chunks_is_not_kept(server):
    port = urlsplit(server).port
    [process] = [
        child
        for child in psutil.Process().children()
        if any(each.laddr.port == port for each in child.net_connections("tcp"))
    ]
    Path(f"/proc/{process.pid}/clear_refs").write_text("5")
    before = process.memory_info().rss
    assert request(server, "POST", "/api/position", [b" " * 50_000] * 1000)[0] == 413
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    assert 1024 * int(peak[1]) < before + 10e6


def test_a_taken_port_is_refused(server, cli):
    assert "taken" in cli("serve", "--port", urlsplit(server).port, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["nobody"], "nobody"), (["--simulations", "10001"], "0 to 10000")]
)
def test_bad_arguments_are_refused_before_it_listens(cli, arguments, cause):
    assert cause in cli("serve", "--port", 0, *arguments, status=2).stderr
