"""Catching a wrong OTA URL here, where it is cheap, and not on the robot."""

import ipaddress
import re
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from .errors import PointError

MAX_LENGTH = 255  # what the robot's set-up page reads back
TIMEOUT_SECONDS = 5
_ROUTE = "/api/stackchan/ota/"
# The firmware parses no IPv6 address and no user name.
_SHAPE = re.compile(
    rf"https?://[\w.-]+(:(?P<port>\d+))?(/[\w.~-]+)*{_ROUTE}[\w-]+", re.ASCII
)
_MAX_PORT = 65535
_SKIP = "If the robot can reach it all the same, add --no-check."


def parse(typed: str) -> str:
    """Return the URL without what copying and pasting puts around it."""
    url = typed.strip().strip("`'\"<>").removesuffix("/")
    shape = _SHAPE.fullmatch(url) if len(url) <= MAX_LENGTH else None
    if not shape or int(shape["port"] or 0) > _MAX_PORT:
        raise PointError(
            "That is not an OTA URL that a robot can use. Copy it from the form "
            f"Pair a robot: it looks like http://192.168.1.10:8123{_ROUTE}SECRET, "
            f"with a host name or an IPv4 address, in at most {MAX_LENGTH} characters."
        )
    return url


def without_secret(url: str) -> str:
    """Shorten a URL for output, which people paste into bug reports."""
    start, route, _ = url.partition(_ROUTE)
    return f"{start}{route}<secret>" if route else url


def check_not_local(url: str) -> None:
    """Raise if the URL would lead the robot to itself."""
    host = urlsplit(url).hostname or ""
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost"
    if local:
        raise PointError(
            f"A robot cannot reach {host}. In Home Assistant, set Address for robots "
            "under Network settings, and copy the new URL."
        )


def check_answers(url: str) -> None:
    """Raise unless the URL answers as the firmware needs: no proxy, no redirect."""
    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.netloc, timeout=TIMEOUT_SECONDS)
    try:
        connection.request("GET", parts.path)
        status = connection.getresponse().status
    except (OSError, HTTPException, UnicodeError) as error:
        raise PointError(f"{parts.netloc} does not answer: {error}. {_SKIP}") from error
    finally:
        connection.close()
    if status != HTTPStatus.OK:
        raise PointError(
            f"{parts.netloc} answers this URL with status {status}. Open the form "
            f"Pair a robot, and copy the whole URL again. {_SKIP}"
        )
