"""Judges what a server leaves undone, which the firmware itself would put up with."""

import asyncio
import time

from ..hardware.device import Device
from ..model import State
from ..tasks import Slot, Tasks

# Time for news of a person's action to reach a server, and for its answer to return.
CROSSING_SECONDS = 0.3


class Referee:
    """Tells a server's mistakes from the races that a person causes."""

    def __init__(self, device: Device, tasks: Tasks) -> None:
        self._device = device
        self._abort_timer = Slot(tasks)
        self._neglect_timer = Slot(tasks)
        self._person_acted_at = float("-inf")
        self._stop_is_due = False

    def person_acted(self) -> None:
        """Note a change of state that the server did not ask for."""
        self._person_acted_at = time.monotonic()

    def blame(self, fault: str) -> str | None:
        """Return the fault, unless the server could not have known better."""
        crossed = time.monotonic() - self._person_acted_at < CROSSING_SECONDS
        return None if crossed or self._abort_timer.busy else fault

    def speech_started(self) -> None:
        """Note a `tts start`."""
        self._stop_is_due = True

    def aborted(self) -> None:
        """Expect a `tts stop` soon, unless it has crossed the abort."""
        if not self._stop_is_due:
            return
        self._abort_timer.after(
            self._device.timings.abort_answer_seconds,
            lambda: self._device.records.fault("abort was not answered with tts stop"),
        )

    def speech_ended(self) -> None:
        """Note a `tts stop`, or the end of the session."""
        self._stop_is_due = False
        self._abort_timer.cancel()

    def entered(self, state: State) -> None:
        """Watch the states that only the server can end."""
        self._neglect_timer.cancel()
        if state is State.SPEAKING:
            self._watch("the robot was left speaking, with no tts stop")
        elif state is State.LISTENING and self._device.is_factory:
            self._watch("the microphone was left open, with no hang-up")

    def _watch(self, fault: str) -> None:
        device = self._device

        async def wait_for_silence() -> None:
            patience = remaining = device.timings.neglect_seconds
            while remaining > 0:
                await asyncio.sleep(remaining)
                since_frame = time.monotonic() - (device.speaker.last_frame_at or 0)
                remaining = patience - since_frame
            device.records.fault(fault)

        self._neglect_timer.start(wait_for_silence())
