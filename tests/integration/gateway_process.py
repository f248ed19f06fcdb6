"""The real stackchan-mcp gateway, on loopback and with a home folder of its own."""

import asyncio
import os
import socket
import subprocess
from contextlib import ExitStack, suppress

import pytest

PYTHON = os.environ.get("STACKCHAN_GATEWAY_PYTHON")
TOKEN = "the-gateways-token"
needs_gateway = pytest.mark.skipif(
    not PYTHON, reason="STACKCHAN_GATEWAY_PYTHON is not set; scripts/test sets it"
)


def free_ports(count):
    with ExitStack() as cleanup:
        listeners = [
            cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            for _ in range(count)
        ]
        return [each.getsockname()[1] for each in listeners]


class Gateway:
    def __init__(self, folder, hook_url):
        self.robot_port, self.speech_port, self.port = free_ports(3)
        self.token = TOKEN
        self.captures = folder / ".stackchan/captures"
        self.log = folder / "log"
        self._folder = folder
        self._hook_url = hook_url
        self._process = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def form(self):
        speech_url = f"127.0.0.1:{self.speech_port}"
        return {"url": self.url, "token": self.token, "speech_url": speech_url}

    @property
    def files(self):
        return sorted(each.name for each in self.captures.iterdir())

    async def start(self, *, touch=True, **variables):
        notify = self._folder / "notify.yml"
        notify.write_text(f"legacy_event: {{enabled: {touch}}}")
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": self._folder,
            "HOST": "127.0.0.1",
            "VISION_HOST": "127.0.0.1",
            "WS_PORT": self.robot_port,
            "CAPTURE_PORT": self.speech_port,
            "MCP_HTTP_PORT": self.port,
            "STACKCHAN_TOKEN": self.token,
            "STACKCHAN_AUDIO_HOOK_URL": self._hook_url,
            "STACKCHAN_NOTIFY_CONFIG": notify,
        } | variables
        command = "-m stackchan_mcp serve --transport streamable-http --no-mdns"
        with self.log.open("a") as log:
            self._process = subprocess.Popen(  # noqa: ASYNC220 - it returns at once
                [PYTHON, *command.split()],
                cwd=self._folder,
                env={name: str(value) for name, value in environment.items()},
                stdout=log,
                stderr=log,
            )
        async with asyncio.timeout(60):
            while not await self._answers():
                assert self._process.poll() is None, self.log.read_text()
                await asyncio.sleep(0.05)

    def kill(self):
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    async def _answers(self):
        with suppress(ConnectionError):
            _, writer = await asyncio.open_connection("127.0.0.1", self.port)
            writer.close()
            return True
        return False
