"""Speech through the gateway's `/pcm`, which plays a request's body in real time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from http import HTTPStatus

import av
import numpy as np

from ..errors import RobotRefusedError, RobotUnreachableError
from ..mcp import REPLY_SECONDS
from ..opus import SPEAKER_FRAME_SAMPLES, SPEAKER_RATE
from ..playback import OUTPUT_DELAY_SECONDS, FrameWatcher
from ..robot import MAX_STALL_SECONDS
from .address import Address, read_json
from .errors import NoOpusError

# The rate that it encodes at. Its own resampler has no filter.
RATE = 16_000
SILENCE = bytes(SPEAKER_FRAME_SAMPLES * 2)
# Enough for the lips to be told in time. A new volume takes this long to be heard.
LEAD_SECONDS = 0.36
# It starts each 60 ms anew after sleeping, so every frame comes a little late.
FRAME_SECONDS = 0.061
# It waits this long between `tts start` and the first frame.
START_SECONDS = 0.05
# Under load it falls behind, and stops reading once that is 4 s, after which it
# would miss our hanging up. So a long sound goes in parts, best split at a pause.
SHORTEST_PART_FRAMES = 250
LONGEST_PART_FRAMES = 500
PAUSE_LEVEL = 150
PAUSE_FRAMES = 3
NO_ROBOT = HTTPStatus.SERVICE_UNAVAILABLE


async def check_speech(address: Address) -> None:
    """Raise unless the gateway can play, by having it play nothing."""
    await _post(address, b"", REPLY_SECONDS)


async def play_part(
    address: Address, first: bytes, rest: AsyncIterator[bytes], on_frame: FrameWatcher
) -> None:
    """Play frames until they end or it is time for a new part, and wait until heard.

    Cancelling drops the connection, and the gateway then drops what it has not played.
    """
    now = asyncio.get_running_loop().time
    resampler = av.AudioResampler("s16", "mono", RATE)
    unsent: asyncio.Queue[bytes] = asyncio.Queue(LONGEST_PART_FRAMES + 3)
    upload = asyncio.create_task(_post(address, _drain(unsent), None))
    ends_at = now() + START_SECONDS

    def send(pcm: bytes) -> None:
        nonlocal ends_at
        unsent.put_nowait(_resample(resampler, pcm))
        ends_at = max(ends_at, now()) + FRAME_SECONDS

    try:
        send(SILENCE)  # The robot drops what arrives before it has begun to speak.
        frame: bytes | None = first
        sent = quiet = 0
        while frame is not None and not upload.done():
            send(frame)
            on_frame(frame, ends_at - FRAME_SECONDS)
            sent, quiet = sent + 1, quiet + 1 if _is_quiet(frame) else 0
            pausing = quiet >= PAUSE_FRAMES
            if sent >= (SHORTEST_PART_FRAMES if pausing else LONGEST_PART_FRAMES):
                break
            await asyncio.sleep(ends_at - LEAD_SECONDS - now())
            frame = await anext(rest, None)
        send(SILENCE)  # It pushes the last samples out of the resampler.
        unsent.shutdown()
        async with asyncio.timeout(MAX_STALL_SECONDS):
            await upload
    except TimeoutError as error:
        raise RobotUnreachableError("the gateway did not finish playing") from error
    finally:
        if not upload.cancel() and not upload.cancelled():
            upload.exception()  # Nobody wants it, if we were interrupted.
    await asyncio.sleep(OUTPUT_DELAY_SECONDS)


def _is_quiet(frame: bytes) -> bool:
    return bool(np.frombuffer(frame, np.int16).std() < PAUSE_LEVEL)


def _resample(resampler: av.AudioResampler, pcm: bytes) -> bytes:
    frame = av.AudioFrame("s16", "mono", SPEAKER_FRAME_SAMPLES)
    frame.sample_rate = SPEAKER_RATE
    frame.planes[0].update(pcm)
    return b"".join(each.to_ndarray().tobytes() for each in resampler.resample(frame))


async def _drain(chunks: asyncio.Queue[bytes]) -> AsyncIterator[bytes]:
    with suppress(asyncio.QueueShutDown):
        while True:
            yield await chunks.get()


async def _post(
    address: Address, pcm: bytes | AsyncIterator[bytes], seconds: float | None
) -> None:
    async with address.request(
        "POST", "pcm", {"X-Sample-Rate": str(RATE)}, seconds=seconds, data=pcm
    ) as response:
        # Without libopus it crashes, and without the Python package it says so.
        if response.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            with suppress(RobotRefusedError):
                if "opus" not in str(await read_json(response)).lower():
                    raise RobotUnreachableError("the robot left while it spoke")
            raise NoOpusError("the gateway lacks its tts extra, or libopus")
        match await read_json(response):
            case {"frame_count": int()}:
                return
            case {"error": _} if pcm == b"" and response.status == NO_ROBOT:
                return
    raise RobotRefusedError(f"/pcm answered HTTP {response.status}")
