"""The person at the page, as the robot hears them."""

import asyncio
import io
from dataclasses import dataclass, field

import aiohttp
import av

from ..hardware.microphone import SAMPLE_RATE
from ..model import State
from ..robot import VirtualRobot

BRAIN_SECONDS = 120
MAX_WAV_BYTES = 8 << 20
MICROPHONE_SECONDS = 12
# Silence before a voice. For a live one it also absorbs the browser's jitter.
BREATH = bytes(2 * SAMPLE_RATE // 5)
MAX_BACKLOG_SECONDS = 1


class VisitorError(Exception):
    """Has a message for the person at the page."""


@dataclass(frozen=True)
class Brain:
    """A brain server, used only for its voice."""

    url: str
    token: str = field(repr=False)

    async def voice(self, text: str) -> bytes:
        """Return the text as speech in the microphone's format."""
        wav = bytearray()
        try:
            async with aiohttp.request(
                "POST",
                f"{self.url.rstrip('/')}/tts",
                json={"text": text},
                headers={"Authorization": f"Bearer {self.token}"},
                timeout=aiohttp.ClientTimeout(total=BRAIN_SECONDS),
                raise_for_status=True,
            ) as response:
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
