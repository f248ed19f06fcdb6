"""Starting the demo's parts, joining them, and keeping them running."""

import asyncio
import threading
import webbrowser
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from .assist import set_up_assist
from .brain import Brain
from .child import Child
from .dashboard import save_dashboard
from .errors import DemoError
from .folder import choose_ports, publish, withdraw
from .home_assistant import RESTART_EXIT_CODE, HomeAssistant
from .pairing import robot_urls
from .robot import Robot


@dataclass(frozen=True)
class Options:
    """What the user asked for."""

    brain_config: Path | None
    robot: bool
    browser: bool


def say(message: str) -> None:
    """Tell the user what is happening."""
    print(message, flush=True)  # noqa: T201


async def run(folder: Path, options: Options) -> None:
    """Run the demo until cancelled."""
    ports = choose_ports(folder)
    async with (
        aiohttp.ClientSession() as session,
        Brain(session, folder, ports["brain"], options.brain_config) as brain,
        HomeAssistant(session, folder, ports["ha"]) as hass,
        Robot(session, folder, ports["robot"]) as robot,
    ):
        say(f"Starting Home Assistant and the brain. Logs are in {folder / 'logs'}")
        await start_together(hass, brain)
        if not brain.ready:
            say("The brain could not load a speech model, so talking may fail.")

        say("Adding the brain to Home Assistant...")
        await set_up_assist(hass.api, brain)
        urls = await robot_urls(hass.api)
        manifest = {
            "ha_url": hass.url,
            "ha_token": hass.api.token,
            "ota_url": urls.ota,
            "brain_url": brain.url,
            "brain_token": brain.token,
        }
        children: list[Child] = [hass, brain]
        device = None
        if options.robot:
            say("Connecting the virtual robot...")
            await robot.start(urls, brain)
            device = await robot.join(hass.api)
            if options.brain_config:
                voice = device.entities["voice"]
                await hass.api.call(
                    "select.select_option", entity_id=voice, option="brain"
                )
            manifest["robot_url"] = robot.url
            children.append(robot)
        address = await save_dashboard(hass.api, device, robot.url)

        publish(folder, manifest)
        say(f"\nReady. Open {address}\nPress Ctrl-C to stop.")
        if options.browser:
            # Some browsers do not return until they are closed.
            threading.Thread(
                target=webbrowser.open, args=[address], daemon=True
            ).start()
        try:
            await asyncio.gather(*map(_watch, children))
        finally:
            withdraw(folder)
        raise DemoError("Nothing is left running.")


async def start_together(hass: HomeAssistant, brain: Brain) -> None:
    """Start both at once, and give up on one as soon as the other fails."""
    async with asyncio.TaskGroup() as starting:
        starting.create_task(hass.start())
        starting.create_task(brain.start())


async def _watch(child: Child) -> None:
    """Restart Home Assistant when it asks, and report any other exit."""
    try:
        while await child.process.wait() == RESTART_EXIT_CODE and isinstance(
            child, HomeAssistant
        ):
            say("Restarting Home Assistant...")
            await child.start()
            say("Home Assistant is back.")
    except DemoError as error:
        say(str(error))
    else:
        say(child.obituary())
    say("The rest of the demo keeps running.")
