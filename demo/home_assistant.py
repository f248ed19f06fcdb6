"""A real Home Assistant process, with the integration copied in."""

import asyncio
import os
import secrets
from pathlib import Path
from typing import Any

import aiohttp

from .api import Api, Json
from .child import Child
from .errors import DemoError
from .hass_config import local_time_zone, write_config
from .ports import HOST

LAMP = "light.desk_lamp"
RESTART_EXIT_CODE = 100
START_SECONDS = 300
TOKEN_DAYS = 365


class HomeAssistant(Child):
    """Home Assistant on a loopback port, with its state under `folder`."""

    def __init__(self, session: aiohttp.ClientSession, folder: Path, port: int) -> None:
        super().__init__("Home Assistant", folder / "logs" / "home-assistant.log")
        self.config = folder / "home-assistant"
        self.media = folder / "media"
        self.url = f"http://{HOST}:{port}"
        self.api = Api(session, self.url, token="")
        self._session = session
        self._port = port

    async def start(self) -> None:
        """Start, or start again, and return once it runs and `api` is signed in."""
        if not (python := os.environ.get("STACKCHAN_HA_PYTHON")):
            raise DemoError(
                "STACKCHAN_HA_PYTHON is not set. Run this through scripts/."
            )
        self.media.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(write_config, self.config, self._port)
        await self._spawn(
            python,
            "-I",  # the checkout stays off its path, as on a user's machine
            Path(__file__).with_name("hass_launcher.py"),
            f"--config={self.config}",
            "--log-no-color",
            "--skip-pip",
            env={
                "DEMO_URL": self.url,
                "DEMO_MEDIA": str(self.media),
                "DEMO_TIME_ZONE": local_time_zone(),
            },
        )
        await self._wait_for(
            self._is_serving, "Home Assistant to answer", START_SECONDS
        )
        if not self.api.token:
            await self._sign_in()
        await self._wait_for(self._is_running, "Home Assistant to start", START_SECONDS)

    async def _is_serving(self) -> bool:
        async with self._session.get(f"{self.url}/manifest.json") as response:
            return response.ok

    async def _is_running(self) -> bool:
        config = await self.api.request("GET", "/api/config")
        if config["recovery_mode"]:
            raise DemoError(f"Home Assistant is in recovery mode. See {self.log}.")
        return bool(config["state"] == "RUNNING")

    async def _sign_in(self) -> None:
        client = {"client_id": f"{self.url}/"}
        await self._create_owner(client)
        flow = {"handler": ["trusted_networks", None], "redirect_uri": f"{self.url}/"}
        login = await self._post("/auth/login_flow", json=client | flow)
        if "result" not in login:  # several users by now; the owner is listed first
            owner = login["data_schema"][0]["options"][0][0]
            path = f"/auth/login_flow/{login['flow_id']}"
            login = await self._post(path, json=client | {"user": owner})
        grant = {"grant_type": "authorization_code", "code": login["result"]}
        tokens = await self._post("/auth/token", data=client | grant)
        self.api.token = tokens["access_token"]
        self.api.token = await self.api.command(
            "auth/long_lived_access_token",
            client_name=f"Demo {secrets.token_hex(4)}",
            lifespan=TOKEN_DAYS,
        )

    async def _create_owner(self, client: Json) -> None:
        async with self._session.get(f"{self.url}/api/onboarding") as response:
            if not response.ok:  # the route exists only until onboarding is done
                return
        owner = {
            "name": "Demo",
            "username": "demo",
            "password": secrets.token_urlsafe(),
        }
        await self._post(
            "/api/onboarding/users", json=client | owner | {"language": "en"}
        )

    async def _post(self, path: str, **body: Any) -> Any:
        async with self._session.post(self.url + path, **body) as response:
            if not response.ok:
                raise DemoError(
                    f"Could not sign in to Home Assistant: {await response.text()}"
                )
            return await response.json()
