"""The person at the page, as the robot hears them."""

import asyncio
import io
import re
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

import aiohttp
import av

from ..hardware.microphone import SAMPLE_RATE
from ..model import State
from ..robot import VirtualRobot

BRAIN_SECONDS = 120
MAX_TAKES = 4
MAX_WAV_BYTES = 8 << 20
MICROPHONE_SECONDS = 12
# Silence before a voice. For a live one it also absorbs the browser's jitter.
BREATH = bytes(2 * SAMPLE_RATE // 5)
MAX_BACKLOG_SECONDS = 1


class VisitorError(Exception):
    """Has a message for the person at the page."""


@dataclass(frozen=True)
class Brain:
    """A brain server, which lends typed text a voice."""

    url: str
    token: str = field(repr=False)

    async def voice(self, text: str) -> bytes:
        """Return the text as speech in the microphone's format.

        A synthetic voice slurs some takes, which would garble what a person typed.
        """
        for _ in range(MAX_TAKES - 1):
            take = await self._take(text)
            if await self._is_clear(take, text):
                return take
        return await self._take(text)

    async def _is_clear(self, take: bytes, text: str) -> bool:
        """Whether the brain reads a take back right, or cannot be asked."""
        try:
            async with self._post("stt", data=take) as response:
                heard = (await response.json())["text"]
        except aiohttp.ClientError, TimeoutError:
            return True
        return _words(heard) == _words(text)

    def _post(
        self, route: str, *, json: object = None, data: bytes | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        return aiohttp.request(
            "POST",
            f"{self.url.rstrip('/')}/{route}",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=aiohttp.ClientTimeout(total=BRAIN_SECONDS),
            raise_for_status=True,
            json=json,
            data=data,
        )

    async def _take(self, text: str) -> bytes:
        wav = bytearray()
        try:
            async with self._post("tts", json={"text": text}) as response:
                async for chunk in response.content.iter_any():
                    wav += chunk
                    if len(wav) > MAX_WAV_BYTES:
                        raise VisitorError("That takes too long to say.")
            return await asyncio.to_thread(_decode, bytes(wav))
        except aiohttp.ClientResponseError as error:
            raise VisitorError(f"The brain answered {error.status}.") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise VisitorError("The brain cannot be reached.") from error
        except av.FFmpegError as error:
            raise VisitorError("The brain's answer was not a WAV file.") from error


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _decode(wav: bytes) -> bytes:
    resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
    with av.open(io.BytesIO(wav), "r", format="wav") as container:
        return b"".join(
            resampled.to_ndarray().tobytes()
            for frame in (*container.decode(audio=0), None)
            for resampled in resampler.resample(frame)
        )


class Visitor:
    """Gets the robot's attention and talks to it."""

    def __init__(self, robot: VirtualRobot, brain: Brain | None) -> None:
        self._robot = robot
        self.brain = brain
        self.saying = False

    async def say(self, text: str) -> None:
        """Speak typed text into the robot's microphone."""
        if not self.brain:
            raise VisitorError("Typing needs a brain server for its voice.")
        if self.saying:
            raise VisitorError("The last message is still being spoken.")
        self.saying = True
        try:
            # The voice comes first, as a server soon hangs up on a silent room.
            speech = await self.brain.voice(text)
            await self.get_attention()
            self._robot.device.records.captions.append(("typed", text))
            await self._robot.hear(BREATH + speech)
        finally:
            self.saying = False

    async def get_attention(self) -> None:
        """Tap the screen, unless the robot listens, and wait for its microphone."""
        robot = self._robot
        try:
            if robot.state is State.SPEAKING:
                robot.tap_screen()
                await robot.until(
                    lambda: robot.microphone_open or robot.state is State.IDLE,
                    MICROPHONE_SECONDS,
                )
            if robot.state is State.IDLE:
                robot.tap_screen()
            await robot.until(lambda: robot.microphone_open, MICROPHONE_SECONDS)
        except TimeoutError as error:
            raise VisitorError("The robot did not start listening.") from error

    def speak_live(self, pcm: bytes) -> None:
        """Pass on a piece of the browser's microphone, if the robot would hear it."""
        room = self._robot.device.room
        backlog = room.seconds_until_quiet
        if self._robot.microphone_open and backlog < MAX_BACKLOG_SECONDS:
            room.add(pcm if backlog > 0 else BREATH + pcm)
