"""The running server, from binding its port to a clean stop."""

import asyncio
import errno
import gc
import logging
import signal
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from aiohttp import web

from .api import create_app
from .chat import Chat
from .chat.assembly import build_chat_and_choice
from .config import Config
from .discovery import Announce
from .errors import StartupError
from .identity import Identity
from .scene import Scene
from .speech.assembly import build_hearing, build_speaking
from .turns.faculties import Faculties
from .vision import Vision

_LOGGER = logging.getLogger(__name__)
SHUTDOWN_SECONDS = 1
CHAT_READY_SECONDS = 10


async def serve(
    config: Config,
    identity: Identity,
    data_dir: Path,
    address: tuple[str, int],
    *,
    announce: Announce | None,
) -> None:
    """Answer requests until SIGINT or SIGTERM, while the first models warm up."""
    stop = asyncio.Event()
    with suppress(NotImplementedError):  # Windows has only Ctrl-C.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

    hearing = build_hearing(config.stt, config.hearing)
    speaking = build_speaking(config.tts)
    chat, choice = build_chat_and_choice(config, data_dir)
    chat_tried = asyncio.Event()
    vision = Vision(config.sight, data_dir)
    faculties = Faculties(hearing, chat, speaking)
    faculties.new_voice_detector()  # Loads its small model before any turn can.
    runner = web.AppRunner(
        create_app(
            identity,
            faculties,
            vision,
            Scene(data_dir),
            choice=choice,
            chat_tried=chat_tried,
        ),
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=SHUTDOWN_SECONDS,
    )
    async with AsyncExitStack() as stack:
        for part in (hearing, chat, speaking, vision):
            await stack.enter_async_context(part)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        # The SDKs bring many objects; a collection over them would stall a turn.
        gc.freeze()
        await _listen(runner, *address)
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(hearing.warm_up()),
                group.create_task(speaking.warm_up()),
                group.create_task(chat.memory.warm_up()),
                group.create_task(_try_chat(chat, chat_tried)),
            ]
            if announce:
                tasks.append(group.create_task(announce(identity, runner.addresses)))
            await stop.wait()
            for task in tasks:
                task.cancel()


async def _try_chat(chat: Chat, tried: asyncio.Event) -> None:
    # A model that is still loading must not keep the brain from being ready.
    timer = asyncio.get_running_loop().call_later(CHAT_READY_SECONDS, tried.set)
    await chat.warm_up()
    timer.cancel()
    tried.set()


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
