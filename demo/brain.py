"""The brain server as a child process."""

import json
import sys
from pathlib import Path
from typing import Any

import aiohttp

from .child import Child
from .errors import DemoError
from .ports import HOST

# The first start downloads the speech models.
START_SECONDS = 3600


class Brain(Child):
    """The brain on a loopback port, with its state under `folder`."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        folder: Path,
        port: int,
        config: Path | None = None,
    ) -> None:
        super().__init__("The brain", folder / "logs" / "brain.log")
        self.url = f"http://{HOST}:{port}"
        self.token = ""
        self.ready = False
        self._session = session
        self._folder = folder / "brain"
        self._options = [f"--dir={self._folder}", f"--host={HOST}", f"--port={port}"]
        if config:
            self._options.append(f"--config={config}")

    async def start(self) -> None:
        """Start, and show its output (download progress) until its models are in.

        A model that fails to load has said why, and is tried again when it is needed.
        """
        # An mDNS responder listens on every interface, whichever it announces on.
        command = (sys.executable, "-m", "brain_server", "serve", "--no-mdns")
        await self._spawn(*command, *self._options)
        shown = 0

        async def has_settled() -> bool:
            nonlocal shown
            shown += sys.stderr.write(self.output()[shown:])
            sys.stderr.flush()
            self.ready = json.loads(await self.request("GET", "/health"))["ready"]
            self.token = (self._folder / "token").read_text().strip()
            info = json.loads(await self.request("GET", "/info"))
            states = {model["state"] for model in info["models"]}
            return self.ready or ("failed" in states and "loading" not in states)

        await self._wait_for(has_settled, "the brain to load its models", START_SECONDS)

    async def request(self, method: str, path: str, **body: Any) -> bytes:
        """Make a request with the token, and return the answer's body."""
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self._session.request(
            method, self.url + path, headers=headers, **body
        ) as response:
            if not response.ok:
                raise DemoError(f"The brain refused {path}: {await response.text()}")
            return await response.read()
