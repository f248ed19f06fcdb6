"""Start the brain as a Home Assistant app, and tell Supervisor where it is."""
# ruff: noqa: INP001 - a script, not a package

import argparse
import asyncio
import json
import logging
import os
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from brain_server.cli import run_server
from brain_server.config import FILE_NAME, Config, check_config, read_toml
from brain_server.discovery import Sockets
from brain_server.doctor import examine
from brain_server.identity import Identity
from brain_server.life.routine_files import RoutineFolder

_LOGGER = logging.getLogger("brain_server.app")
REQUEST_SECONDS = 10
LAST_RETRY_SECONDS = 300


def main() -> None:
    """Serve. The arguments' defaults are what Supervisor provides."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("/data"))
    parser.add_argument("--config", type=Path, default=Path("/config"))
    parser.add_argument("--supervisor", default="http://supervisor")
    parser.add_argument("--host", default="0.0.0.0")  # noqa: S104 - in its own container
    parser.add_argument("--port", type=int, default=8791)
    given = parser.parse_args()

    options = json.loads((given.data / "options.json").read_bytes())
    config = partial(read_config, options, given.config)
    folder, address = given.data / "brain", (given.host, given.port)
    share_files(folder, given.config)
    if options["doctor"]:
        asyncio.run(examine(config, folder, address))
    run_server(config, folder, address, partial(announce, given.supervisor))


def share_files(folder: Path, shared: Path) -> None:
    """Put what the owner edits where an editor reaches it. The rest stays private."""
    folder.mkdir(mode=0o700, exist_ok=True)
    (shared / "models").mkdir(exist_ok=True)
    RoutineFolder(shared / "routines").furnish()
    for name in ("routines", "persona.md"):
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(shared / name)


def read_config(options: dict[str, Any], shared: Path) -> Config:
    """Return the options as settings. A key in the owner's file replaces an option."""
    settings: dict[str, Any] = {"child_safe": options["child_safe"]}
    if options["speech_model"] != "auto":
        settings["stt"] = [{"engine": "whisper", "model": options["speech_model"]}]
    if options["languages"]:
        settings["hearing"] = {"languages": options["languages"]}
    if options.get("voice"):
        settings["tts"] = [{"engine": "piper", "voice": options["voice"]}]
    file = shared / FILE_NAME
    if file.exists():
        return check_config(settings | read_toml(file), file)
    return check_config(settings, Path("the app's options"))


async def announce(supervisor: str, identity: Identity, sockets: Sockets) -> None:
    """Have Home Assistant offer the brain, with no token to type."""
    seconds = 1
    async with aiohttp.ClientSession(
        supervisor,
        headers={"Authorization": f"Bearer {os.environ['SUPERVISOR_TOKEN']}"},
        timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS),
        raise_for_status=True,
    ) as session:
        while True:
            try:
                async with session.get("/addons/self/info") as response:
                    host = (await response.json())["data"]["hostname"]
                url = f"http://{host}:{sockets[0][1]}"
                config = {"id": identity.id, "url": url, "token": identity.token}
                message = {"service": "stackchan", "config": config}
                async with session.post("/discovery", json=message):
                    _LOGGER.info("Add the brain under Settings > Devices & services")
                    return
            except (aiohttp.ClientError, TimeoutError, KeyError, ValueError) as error:
                _LOGGER.warning("Cannot tell Supervisor of the brain yet: %s", error)
            await asyncio.sleep(seconds)
            seconds = min(2 * seconds, LAST_RETRY_SECONDS)


if __name__ == "__main__":
    main()
