"""A small client for Home Assistant's REST and WebSocket APIs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from typing import Any

import aiohttp

from .errors import DemoError
from .waiting import wait_for

type Json = dict[str, Any]

DOMAIN = "stackchan"
FLOWS = "/api/config/config_entries/flow"
TIMEOUT_SECONDS = 120


class Commands:
    """An open WebSocket that carries one command at a time."""

    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._ids = count(1)

    async def send(self, command: str, /, **fields: object) -> Any:
        """Run a command and return its result."""
        await self._socket.send_json({"id": next(self._ids), "type": command, **fields})
        reply = await self._socket.receive_json(timeout=TIMEOUT_SECONDS)
        if not reply["success"]:
            raise DemoError(f"Home Assistant refused {command}: {reply['error']}")
        return reply["result"]


class Api:
    """What a signed-in user can ask of Home Assistant."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session = session
        self.url = url
        self.token = token

    async def request(self, method: str, path: str, body: Json | None = None) -> Any:
        """Make a REST request and return its JSON."""
        async with self._session.request(
            method,
            self.url + path,
            json=body,
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
        ) as response:
            if not response.ok:
                raise DemoError(
                    f"Home Assistant refused {method} {path}: {await response.text()}"
                )
            return await response.json()

    @asynccontextmanager
    async def commands(self) -> AsyncIterator[Commands]:
        """Open a signed-in WebSocket."""
        async with self._session.ws_connect(f"{self.url}/api/websocket") as socket:
            await socket.receive_json(timeout=TIMEOUT_SECONDS)
            await socket.send_json({"type": "auth", "access_token": self.token})
            reply = await socket.receive_json(timeout=TIMEOUT_SECONDS)
            if reply["type"] != "auth_ok":
                raise DemoError(f"Home Assistant refused the token: {reply['message']}")
            yield Commands(socket)

    async def command(self, command: str, /, **fields: object) -> Any:
        """Run one WebSocket command on a connection of its own."""
        async with self.commands() as commands:
            return await commands.send(command, **fields)

    async def call(self, action: str, /, **data: object) -> None:
        """Call an action such as `light.turn_on`, and wait until it is done."""
        await self.request("POST", f"/api/services/{action.replace('.', '/')}", data)

    async def state(self, entity_id: str) -> Json:
        """Return an entity's state object."""
        state: Json = await self.request("GET", f"/api/states/{entity_id}")
        return state

    async def wait_for_state(self, entity_id: str, expected: str) -> None:
        """Wait until an entity has the given state."""

        async def reached() -> bool:
            states = await self.request("GET", "/api/states")
            return (entity_id, expected) in (
                (s["entity_id"], s["state"]) for s in states
            )

        await wait_for(reached, f"{entity_id} to be {expected}")

    async def entities(self) -> list[Json]:
        """Return the integration's entries in the entity registry."""
        registry = await self.command("config/entity_registry/list")
        return [entity for entity in registry if entity["platform"] == DOMAIN]

    async def open_flow(self, menu_choice: str) -> Json:
        """Start our config flow, and return the form behind a menu choice."""
        menu = await self.request("POST", FLOWS, {"handler": DOMAIN})
        return await self.submit(menu, next_step_id=menu_choice)

    async def submit(self, flow: Json, /, **fields: object) -> Json:
        """Submit a flow's current step, and return the next."""
        step: Json = await self.request("POST", f"{FLOWS}/{flow['flow_id']}", fields)
        return step

    async def abandon(self, flow: Json) -> None:
        """Close a flow without finishing it."""
        await self.request("DELETE", f"{FLOWS}/{flow['flow_id']}")
