import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pointer import url
from pointer.errors import PointError

from .images import URL


@pytest.mark.parametrize("typed", [URL, f" {URL}\r\n", f"`{URL}`", f'"{URL}/"'])
def test_pasted_url_is_cleaned(typed):
    assert url.parse(typed) == URL


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "http://192.168.1.10:8123",
        "http://192.168.1.10:8123/api/stackchan/ota/",
        "ws://192.168.1.10:8123/api/stackchan/ws",
        URL.replace("192.168.1.10", "[fd00::1]"),
        URL.replace("//", "//me:secret@"),
        URL.replace("8123", "81230"),
        URL.replace(":8123", "：8123"),
        URL + "?a=b",
        URL + "x" * 255,
    ],
)
def test_url_that_a_robot_cannot_use_is_refused(typed):
    with pytest.raises(PointError, match="Pair a robot"):
        url.parse(typed)


def test_url_is_tried_as_the_firmware_would():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(int(self.path.rpartition("/")[2]))
            self.send_header("Location", "200")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        base = f"http://127.0.0.1:{server.server_port}/api/stackchan/ota/"
        try:
            url.check_answers(f"{base}200")
            for status in (302, 404):
                with pytest.raises(PointError, match=f"status {status}"):
                    url.check_answers(f"{base}{status}")
        finally:
            server.shutdown()


def test_url_that_nothing_answers_is_refused():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PointError, match="does not answer"):
            url.check_answers(f"http://127.0.0.1:{deaf.getsockname()[1]}/")
