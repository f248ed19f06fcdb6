"""The port: free, this brain's, or another program's."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import aiohttp
from yarl import URL

from .. import VERSION
from ..errors import StartupError
from ..identity import read_secret
from .finding import Finding, fault, fine, note

ANSWER_SECONDS = 5
_OTHER_PORT = "Stop it, or choose another --port."


async def check_port(folder: Path, host: str, port: int) -> list[Finding]:
    """Try the address as the server would, and ask a running brain how it is."""
    subject = f"Port {port}"
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            fix = (
                "Give one of this machine's addresses as --host, and a port from 1024."
            )
            return [fault(subject, f"Cannot listen on {host}: {error}", fix)]
        in_use = True
    else:
        in_use = False
    bound = ip_address(address[0])
    loopback = "127.0.0.1" if family == socket.AF_INET else "::1"
    reachable = loopback if bound.is_unspecified else str(bound)
    url = URL.build(scheme="http", host=reachable, port=port)
    findings = (
        await _ask_occupant(subject, folder, url)
        if in_use
        else [fine(subject, f"It is free on {host}, so no brain is running there")]
    )
    if bound.is_loopback:
        fix = "For Home Assistant on another machine or in a container: --host 0.0.0.0"
        text = f"With --host {host}, only this machine can reach the brain"
        findings.append(note(subject, text, fix))
    return findings


async def _ask_occupant(subject: str, folder: Path, url: URL) -> list[Finding]:
    match await _get(url / "health"):
        case {"ok": True, "ready": bool(ready), "version": str(version)}:
            pass
        case _:
            return [fault(subject, "Another program has it", _OTHER_PORT)]
    info = None
    with suppress(StartupError, OSError):
        info = await _get(url / "info", read_secret(folder / "token"))
    if not (isinstance(info, dict) and "models" in info):
        fix = f"Give that brain's --dir to check it. Otherwise: {_OTHER_PORT}"
        return [fault(subject, f"A brain has it that does not use {folder}", fix)]
    state = "ready" if ready else "not ready yet"
    findings = [fine(subject, f"This brain is running, and {state}")]
    if version != VERSION:
        text = f"It is version {version}, but {VERSION} is installed"
        findings.append(fault("Running brain", text, "Restart it."))
    for model in info["models"]:
        if model["state"] == "failed":
            fix = "Once that is put right, it is tried again at its next use."
            findings.append(fault("Running brain", model["error"], fix))
        elif model["state"] == "loading":
            text = f"{model['name']} is still downloading or loading"
            findings.append(note("Running brain", text))
    return findings


async def _get(url: URL, token: str = "") -> Any:  # noqa: ANN401 - any program's JSON
    with suppress(aiohttp.ClientError, TimeoutError, ValueError):
        async with aiohttp.request(
            "GET",
            url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS),
        ) as response:
            return await response.json()
    return None
