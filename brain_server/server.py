"""The running server, from binding its port to a clean stop."""

import asyncio
import errno
import logging
import signal
from contextlib import suppress

from aiohttp import web

from .api import create_app
from .config import Config
from .discovery import announce
from .errors import StartupError
from .identity import Identity
from .speech.assembly import build_hearing, build_speaking

_LOGGER = logging.getLogger(__name__)
SHUTDOWN_SECONDS = 1


async def serve(
    config: Config, identity: Identity, host: str, port: int, *, mdns: bool
) -> None:
    """Answer requests until SIGINT or SIGTERM, while the first models warm up."""
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

    hearing, speaking = build_hearing(config.stt), build_speaking(config.tts)
    runner = web.AppRunner(
        create_app(identity, hearing, speaking),
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=SHUTDOWN_SECONDS,
    )
    await runner.setup()
    try:
        await _listen(runner, host, port)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(hearing.warm_up()),
                group.create_task(speaking.warm_up()),
            ]
            if mdns:
                tasks.append(group.create_task(announce(identity.id, runner.addresses)))
            await stop.wait()
            for task in tasks:
                task.cancel()
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    site = web.TCPSite(runner, host, port)
    try:
        await site.start()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartupError(
                f"Port {port} on {host} is already in use. "
                "Stop the program that has it, or choose another --port."
            ) from error
        raise StartupError(
            f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
        ) from error
    _LOGGER.info("Listening on %s", site.name)
