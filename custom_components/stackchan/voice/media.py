"""Anything that Home Assistant can play, as a stream of WAV."""

import asyncio
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import aclosing, suppress

from homeassistant.components import ffmpeg, media_source, tts
from homeassistant.components.media_player import async_process_play_media_url
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from yarl import URL

from ..body import SoundError, WavStream
from ..body.bell import bell
from ..robot.opus import SPEAKER_RATE

TTS_MEDIA_PREFIX = "media-source://tts/"
# Ours alone: `is_playable` refuses it from anyone else.
BELL = "bell"
# Without `file`, so that neither a caller nor a playlist can have the disk read out.
NETWORK_PROTOCOLS = "http,https,tcp,tls,crypto,httpproxy"
READ_BYTES = 16_384


def is_playable(media_id: str) -> bool:
    """Whether this is a media source, a web address or a path on Home Assistant."""
    return media_id.startswith(("media-source://", "http://", "https://", "/"))


def spoken_text(media_id: str) -> str:
    """Return the words of a text-to-speech item, or nothing for other media."""
    if not media_id.startswith(TTS_MEDIA_PREFIX):
        return ""
    return URL(media_id).query.get("message", "")


async def speech_audio(stream: tts.ResultStream) -> WavStream:
    """Yield what a text-to-speech engine makes, while it makes it."""
    try:
        async with aclosing(stream.async_stream_result()) as chunks:
            async for chunk in chunks:
                yield chunk
    except Exception as error:
        # Engines raise what they like, and may quote the message.
        raise SoundError(f"{stream.engine} failed ({type(error).__name__})") from error


def media_audio(hass: HomeAssistant, media_id: str) -> WavStream:
    """Return the audio of any media."""
    return bell() if media_id == BELL else _through_ffmpeg(hass, media_id)


async def _through_ffmpeg(hass: HomeAssistant, media_id: str) -> WavStream:
    """Yield any media through ffmpeg, which reads only as fast as we do."""
    try:
        source, protocols = await _resolve(hass, media_id)
        process = await asyncio.create_subprocess_exec(
            ffmpeg.get_ffmpeg_manager(hass).binary,
            *("-nostdin", "-loglevel", "error", "-protocol_whitelist", protocols),
            *("-i", source, "-vn", "-ac", "1", "-ar", str(SPEAKER_RATE)),
            *("-f", "wav", "pipe:1"),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=DEVNULL,
        )
    except HomeAssistantError as error:
        raise SoundError("Home Assistant cannot resolve it") from error
    except ValueError as error:
        raise SoundError("its address is malformed") from error
    except OSError as error:
        raise SoundError("ffmpeg cannot be started") from error
    try:
        while process.stdout and (chunk := await process.stdout.read(READ_BYTES)):
            yield chunk
        if await process.wait():
            raise SoundError("it cannot be fetched, or is not audio")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def _resolve(hass: HomeAssistant, media_id: str) -> tuple[str, str]:
    """Return ffmpeg's input, and the protocols that it may use."""
    if media_source.is_media_source_id(media_id):
        media = await media_source.async_resolve_media(hass, media_id, None)
        if media.path is not None:
            return f"file:{media.path}", f"file,{NETWORK_PROTOCOLS}"
        media_id = media.url
    return async_process_play_media_url(hass, media_id), NETWORK_PROTOCOLS
