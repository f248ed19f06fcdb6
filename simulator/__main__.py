"""Run a virtual robot and serve its page."""

import argparse
import asyncio
import logging
import os
import re
import signal
import sys
from contextlib import AsyncExitStack, suppress
from ipaddress import IPv4Address
from pathlib import Path

from aiohttp import web

from .model import Firmware
from .robot import DEFAULT_MAC, VirtualRobot
from .web.app import create_app
from .web.storage import Storage, StorageError
from .web.visitor import Brain

HOST = "127.0.0.1"
SAVE_SECONDS = 0.25
MAX_PHOTO_DELAY = 60


def _mac(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{2}(:[0-9a-f]{2}){5}", text.lower()):
        raise argparse.ArgumentTypeError(f"expected the form {DEFAULT_MAC}")
    return text.lower()


def _delay(text: str) -> float:
    if not 0 <= (seconds := float(text)) <= MAX_PHOTO_DELAY:
        raise argparse.ArgumentTypeError(f"expected 0 to {MAX_PHOTO_DELAY}")
    return seconds


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m simulator", description=__doc__)
    add = parser.add_argument
    add("--firmware", type=Firmware, choices=list(Firmware), default=Firmware.MCP)
    add("--ota-url", metavar="URL", help="where to check in at every start")
    add("--websocket-url", metavar="URL", help="where to connect")
    add(
        "--mdns-interface",
        type=IPv4Address,
        metavar="ADDRESS",
        help="look for a server on this interface when no URL is stored",
    )
    add("--port", type=int, default=0, help="the page's port (default: a free one)")
    add("--dir", type=Path, help="keep NVS here, so that the robot stays paired")
    add("--caption-tool", action="store_true", help="offer a caption tool")
    add("--imu-tool", action="store_true", help="offer an IMU tool, to feel shaking")
    add("--mirrored", action="store_true", help="mirror the camera's picture")
    add(
        "--photo-delay",
        type=_delay,
        default=0,
        metavar="SECONDS",
        help="make each photo take this much longer",
    )
    add(
        "--brain-url",
        metavar="URL",
        help="voice typed text with this brain, using STACKCHAN_BRAIN_TOKEN",
    )
    add("--mac", type=_mac, default=DEFAULT_MAC, help="(default: %(default)s)")
    return parser.parse_args()


async def _serve(options: argparse.Namespace) -> None:
    robot = VirtualRobot(
        options.firmware,
        mac=options.mac,
        ota_url=options.ota_url,
        websocket_url=options.websocket_url,
        caption_tool=options.caption_tool,
        imu_tool=options.imu_tool,
        mdns_interface=options.mdns_interface and str(options.mdns_interface),
    )
    robot.scene.mirrored, robot.scene.photo_delay = (
        options.mirrored,
        options.photo_delay,
    )
    storage = Storage(options.dir, robot.device.flash)
    token = os.environ.get("STACKCHAN_BRAIN_TOKEN", "")
    brain = Brain(options.brain_url, token) if options.brain_url else None
    app = create_app(robot, brain, storage.page_secret)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)

    async with AsyncExitStack() as cleanup:
        await storage.save()
        cleanup.push_async_callback(storage.save)
        await runner.setup()
        cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, HOST, options.port).start()
        page = f"http://{HOST}:{runner.addresses[0][1]}/{storage.page_secret}/"
        print(page, flush=True)  # noqa: T201 - the command's output
        await cleanup.enter_async_context(robot)
        while True:
            await asyncio.sleep(SAVE_SECONDS)
            robot.raise_if_broken()
            await storage.save()


async def _run(options: argparse.Namespace) -> None:
    serving = asyncio.create_task(_serve(options))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    with suppress(asyncio.CancelledError):
        await serving


def main() -> None:
    """Run until SIGTERM or Ctrl-C."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    try:
        asyncio.run(_run(_parse_arguments()))
    except (StorageError, OSError, OverflowError) as error:
        sys.exit(f"The simulator cannot run: {error}")


if __name__ == "__main__":
    main()
