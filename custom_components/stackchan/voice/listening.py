"""Ways of listening: plainly, at length, and in the pauses of a reply."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import partial

import numpy as np

from ..body import Body
from ..body.speaker import PauseHandler
from ..robot import Robot, RobotRefusedError
from ..robot.microphone import Recording
from .backend import Request
from .echo import BYTES_PER_SECOND, without_echo

ARMED_SECONDS = 600.0
# A microphone that closes this late was closed by the firmware, and not by a tap.
FIRMWARE_LIMIT_SECONDS = 29.0
PAUSE_WINDOW_SECONDS = 0.48
PAUSE_TIMEOUT_SECONDS = 2.0
CUT_IN_SECONDS = 0.18
CUT_IN_LEVEL = 200


class Listening:
    """Turns the microphone's recordings into the audio of one request."""

    def __init__(self, body: Body) -> None:
        self.hears_interruptions = False
        self.was_cut_in_on = False
        self._body = body
        self._armed_until = -math.inf
        self._recording: Recording | None = None

    def arm(self, *, armed: bool) -> None:
        """Let the next request be a long one, if it comes within a few minutes."""
        self._armed_until = time.monotonic() + ARMED_SECONDS if armed else -math.inf

    def request(
        self, robot: Robot, recording: Recording, *, after_own_speech: bool
    ) -> Request:
        """Return the request that begins with a recording."""
        self._recording, self.was_cut_in_on = recording, False
        long_form = time.monotonic() < self._armed_until
        audio = self._at_length(robot, recording) if long_form else aiter(recording)
        if after_own_speech:
            audio = without_echo(audio, self._body.speaker.tail)
        return Request(
            audio=audio,
            wake_word=recording.wake_word,
            aloud=self._body.policy.may_sound,
            long_form=long_form,
        )

    def finish(self) -> None:
        """End the request's audio."""
        if self._recording is not None:
            self._recording.end()
            self._recording = None

    def pause_handler(self, robot: Robot) -> PauseHandler | None:
        """Return how to listen in a reply's pauses, if that is wanted and allowed."""
        wanted = self.hears_interruptions and self._may_open()
        return partial(self._listen_in_pause, robot) if wanted else None

    def _may_open(self) -> bool:
        return self._body.policy.may_open_microphone

    async def _at_length(
        self, robot: Robot, recording: Recording
    ) -> AsyncIterator[bytes]:
        opened_at = time.monotonic()
        async for pcm in recording:
            yield pcm
        if (
            self._recording is recording
            and time.monotonic() - opened_at > FIRMWARE_LIMIT_SECONDS
        ):
            with suppress(RobotRefusedError):
                self._recording = await robot.listen(self._may_open)
                async for pcm in self._recording:
                    yield pcm

    async def _listen_in_pause(self, robot: Robot) -> bool:
        """Return whether someone speaks, keeping their words for the next turn."""
        if not self._may_open():
            return False
        recording = await robot.listen(self._may_open)
        heard: list[bytes] = []
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(PAUSE_TIMEOUT_SECONDS),
                aclosing(recording.__aiter__()) as microphone,
            ):
                async for pcm in microphone:
                    heard.append(pcm)
                    if _seconds(heard) >= PAUSE_WINDOW_SECONDS or not self._may_open():
                        break
        loud = [pcm for pcm in heard if np.frombuffer(pcm, "<i2").std() > CUT_IN_LEVEL]
        self.was_cut_in_on = self._may_open() and _seconds(loud) >= CUT_IN_SECONDS
        if self.was_cut_in_on:
            recording.put_back(heard)
        return self.was_cut_in_on


def _seconds(pcm: list[bytes]) -> float:
    return sum(map(len, pcm)) / BYTES_PER_SECOND
