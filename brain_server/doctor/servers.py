"""The servers that the config names. Each gets one small, real request."""

import asyncio
import shutil
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from ..chat.assembly import build_engine, key_of
from ..chat.choice import read_choice
from ..chat.config import ChatEntry, EndpointEntry, McpEntry, SubscriptionEntry
from ..chat.engine import RefusalError
from ..chat.fallback import explain_trial, try_engine
from ..config import Config
from ..errors import EngineError
from ..speech.audio import HEARING_RATE
from ..speech.config import RemoteEntry
from ..speech.remote.engines import RemoteRecognizer, RemoteSpeaker
from .finding import Finding, fault, fine, note

TRIAL_SECONDS = 20
CONNECT_SECONDS = 5
_START_IT = "Check that the server is running, and that url is its address from here."
_CORRECT_IT = "Correct that entry, or see the server's log."


async def check_servers(config: Config, folder: Path) -> list[Finding]:
    """Try them all at once."""
    findings, trials = [], []
    try:
        if chosen := read_choice(folder):
            trials.append(_try_model("chat, chosen in Home Assistant", chosen))
        elif not config.chat:
            fix = (
                "Choose one in the brain's options in Home Assistant, or add [[chat]]."
            )
            findings.append(note("chat", "There is no language model", fix))
    except EngineError as error:
        findings.append(fault("chat", str(error)))
    for role in ("chat", "memory", "vision", "stt", "tts", "mcp"):
        for number, entry in enumerate(getattr(config, role)):
            subject = f"{role}[{number}]"
            match entry:
                case EndpointEntry() | SubscriptionEntry():
                    trials.append(_try_model(subject, entry))
                case RemoteEntry():
                    trials.append(_try_speech(subject, entry, hears=role == "stt"))
                case McpEntry():
                    trials.append(_try_mcp(subject, entry))
    return [*findings, *await asyncio.gather(*trials)]


async def _try_model(subject: str, entry: ChatEntry | EndpointEntry) -> Finding:
    engine = await asyncio.to_thread(build_engine, entry)
    if not subject.startswith("chat"):
        engine.takes_tools = False
    started = time.monotonic()
    try:
        await try_engine(engine, TRIAL_SECONDS)
    except EngineError as error:
        fix = _CORRECT_IT if isinstance(error, RefusalError) else _START_IT
        if isinstance(entry, SubscriptionEntry):
            fix = "Sign in to Claude Code as the brain's user."
        return fault(subject, explain_trial(engine, error, [key_of(entry)]), fix)
    finally:
        await engine.close()
    seconds = time.monotonic() - started
    text = f"{engine.name} answers in {seconds:.1f} s"
    if seconds > engine.timeout:
        return note(subject, text, "Unless it was only loading, raise its timeout.")
    return fine(subject, text)


async def _try_speech(subject: str, entry: RemoteEntry, *, hears: bool) -> Finding:
    engine = RemoteRecognizer(entry) if hears else RemoteSpeaker(entry)
    fix = _START_IT
    try:
        await engine.warm_up()
        fix = _CORRECT_IT
        if isinstance(engine, RemoteSpeaker):
            await engine.synthesize("1")
        else:
            silence = np.zeros(HEARING_RATE // 2, np.float32)
            await engine.transcribe(silence, entry.languages[:1], ())
    except EngineError as error:
        return fault(subject, str(error), fix)
    finally:
        await engine.close()
    return fine(subject, f"{engine.status.name} answers")


async def _try_mcp(subject: str, entry: McpEntry) -> Finding:
    if not entry.url:
        # It is not run: a launcher such as uvx would download the server.
        if found := shutil.which(entry.command, path=entry.env.get("PATH")):
            return fine(subject, f"{found} is there")
        fix = "Install it, or give its whole path as command."
        return fault(subject, f"There is no program {entry.command}", fix)
    url = urlsplit(entry.url)
    host, port = url.hostname, url.port or (443 if url.scheme == "https" else 80)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            _, writer = await asyncio.open_connection(host, port)
    except OSError, UnicodeError:
        return fault(subject, f"Nothing listens on {host}, port {port}", _START_IT)
    writer.close()
    return fine(subject, f"{host} listens on port {port}")
