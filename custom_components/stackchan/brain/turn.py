"""One turn on the link: audio and answers go out, events come in."""

import asyncio
import json
import struct
from collections.abc import Callable
from typing import Self

from .errors import BrainError, BrainUnreachableError
from .messages import Audio, Committed, Done, SpeechEnded, TurnEvent, TurnRequest, Words
from .wire import ANSWER_SECONDS, fitting_names

# Leads every binary message, in both directions.
TURN_ID = struct.Struct(">I")
MAX_MESSAGE_BYTES = 2 << 20
AUDIO_CHUNK_BYTES = 32 * 1024
# Over two minutes, which is longer than a brain listens.
MAX_AUDIO_BYTES = 4 << 20
# A brain sends audio only as fast as it is taken, so a sound one stays far below.
MAX_UNREAD_BYTES = 4 << 20


class BrainTurn:
    """Iterate for the events. No other method blocks, or fails on a dead link."""

    def __init__(self, turn_id: int, send: Callable[[str | bytes], None]) -> None:
        self._id = turn_id
        self._send = send
        self._events = asyncio.Queue[tuple[TurnEvent | BrainError, int]]()
        self._unread_bytes = 0
        self._audio_bytes = 0
        self._listening = True
        self._open = True
        self._exhausted = False
        self._guest = False
        self._for_household = False

    @property
    def withheld(self) -> bool:
        """Whether a guest came too late for the reply. No more of it is yielded."""
        return self._guest and self._for_household

    def note_guest(self) -> None:
        """Say that a guest is there. Before the commit, the brain starts over."""
        if not self._guest:
            self._guest = True
            self._post("guest")

    def send_audio(self, pcm: bytes) -> None:
        """Send more of the microphone, as 16 kHz mono 16-bit PCM."""
        self._audio_bytes += len(pcm)
        if self._audio_bytes > MAX_AUDIO_BYTES:
            self.end_audio()
        if self._listening:
            for start in range(0, len(pcm), AUDIO_CHUNK_BYTES):
                chunk = pcm[start : start + AUDIO_CHUNK_BYTES]
                self._send(TURN_ID.pack(self._id) + chunk)

    def end_audio(self) -> None:
        """Say that the microphone has closed, which ends the request at once."""
        if self._listening:
            self._listening = False
            self._post("end_audio")

    def claim(
        self, draft_number: int, *, handled: bool, finished: bool = False
    ) -> None:
        """Answer a `Draft`: whether we will take it, and whether it is whole."""
        self._post("claim", number=draft_number, handled=handled, finished=finished)

    def say(self, text: str) -> None:
        """Give the reply to a claimed draft, once it is `Committed`."""
        self._post("say", text=text)

    def tool_result(self, call_id: str, result: object) -> None:
        """Answer a `ToolCall` with any JSON value."""
        self._post("tool_result", id=call_id, result=result)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> TurnEvent:
        while True:
            event = await self._next_event()
            if not (self.withheld and isinstance(event, Words | Audio)):
                return event

    async def _next_event(self) -> TurnEvent:
        if self._exhausted:
            raise StopAsyncIteration
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                event, size = await self._events.get()
        except TimeoutError as error:
            raise BrainUnreachableError("The brain did not answer in time") from error
        self._unread_bytes -= size
        self._exhausted = isinstance(event, Done | BrainError)
        if isinstance(event, BrainError):
            raise event
        if isinstance(event, Committed):
            self._for_household = not event.guest
        elif isinstance(event, Audio):
            self._post("taken", bytes=len(event.data))
        return event

    def start(self, request: TurnRequest) -> None:
        """For the link: ask the brain for this turn."""
        names = fitting_names(request.vocabulary)
        self._listening = request.text is None
        self._guest = request.guest
        # Not `asdict`, which would copy every schema.
        tools = [vars(tool) for tool in request.tools]
        self._post(
            "start", request=vars(request) | {"tools": tools, "vocabulary": names}
        )

    def deliver(self, event: TurnEvent, size: int) -> None:
        """For the link: queue an event that took `size` bytes on the wire."""
        if self._unread_bytes + size > MAX_UNREAD_BYTES:
            self.fail(BrainError("The brain sent more than a turn can hold"))
        if not self._open:
            return
        self._unread_bytes += size
        self._events.put_nowait((event, size))
        if isinstance(event, SpeechEnded):
            self._listening = False
        elif isinstance(event, Done):
            self._open = self._listening = False

    def fail(self, error: BrainError) -> None:
        """For the link: cancel an unfinished turn, and end its events with an error."""
        if self._open:
            self._post("cancel")
            self._open = self._listening = False
            self._events.put_nowait((error, 0))

    def _post(self, kind: str, **fields: object) -> None:
        if not self._open:
            return
        message = json.dumps({"type": kind, "turn": self._id} | fields, default=str)
        # The brain would close the link, and every other robot's turn with it.
        if len(message) >= MAX_MESSAGE_BYTES:
            self.fail(BrainError(f"A turn's {kind} message is too large for the brain"))
        else:
            self._send(message)
