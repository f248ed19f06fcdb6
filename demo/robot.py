"""The virtual robot and its web page, as a child process."""

import re
import sys
from pathlib import Path

import aiohttp

from .api import Api, Json
from .brain import Brain
from .child import Child
from .pairing import Device, RobotUrls, find_device, pair

MAC = "02:00:00:00:00:01"
START_SECONDS = 120


class Robot(Child):
    """A robot with MCP firmware, whose flash is kept under `folder`."""

    def __init__(self, session: aiohttp.ClientSession, folder: Path, port: int) -> None:
        super().__init__("The virtual robot", folder / "logs" / "robot.log")
        self.url = ""
        self._session = session
        self._options = [
            "--firmware=mcp",
            f"--port={port}",
            f"--dir={folder / 'robot'}",
        ]

    async def start(self, urls: RobotUrls, brain: Brain) -> None:
        """Switch it on, and learn its page's address."""
        await self._spawn(
            *(sys.executable, "-m", "simulator", *self._options),
            f"--mac={MAC}",
            f"--ota-url={urls.ota}",
            f"--websocket-url={urls.websocket}",
            f"--brain-url={brain.url}",
            env={"STACKCHAN_BRAIN_TOKEN": brain.token},
        )

        async def address() -> re.Match[str] | None:
            return re.search(r"^(http://\S+)\n", self.output(), re.MULTILINE)

        self.url = (await self._wait_for(address, "the robot's page", START_SECONDS))[1]

    async def join(self, api: Api) -> Device:
        """Pair it, unless it is paired already, and wait until it wears its face."""
        state = await self._state_with("pairing_code", "has_avatar")
        if not state["has_avatar"]:
            await pair(api, state["pairing_code"])
            await self._state_with("has_avatar")
        return await find_device(api, MAC)

    async def _state_with(self, *any_of: str) -> Json:
        async def state() -> Json | None:
            async with self._session.get(f"{self.url}state") as response:
                state: Json = await response.json()
            return state if any(state[key] for key in any_of) else None

        return await self._wait_for(state, "the robot to connect", START_SECONDS)
