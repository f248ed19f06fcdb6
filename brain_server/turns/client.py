"""The far end of one turn: what is sent to it, and what it sends back."""

import asyncio
from collections.abc import Callable
from itertools import count
from typing import Any

from ..errors import LimitError, RequestError
from ..speech.audio import BYTES_PER_SAMPLE, HEARING_RATE, Samples, from_pcm

type Message = dict[str, Any] | bytes

# Over two minutes, so a whole request may arrive at once.
MAX_WAITING_AUDIO_BYTES = 4 << 20
# A burst is heard a robot's frame at a time, so that it cannot hog the loop.
SLICE_BYTES = HEARING_RATE * BYTES_PER_SAMPLE * 60 // 1000
# About six seconds of the reply may be sent and not yet taken.
WINDOW_BYTES = 256 * 1024
TAKE_SECONDS = 60
TOOL_SECONDS = 60


class Microphone:
    """Audio that has arrived and not been listened to."""

    def __init__(self) -> None:
        self._pcm = bytearray()
        self._ended = False
        self._changed = asyncio.Event()

    @property
    def waiting(self) -> bool:
        """Whether `read` has audio ready."""
        return len(self._pcm) >= BYTES_PER_SAMPLE

    def add(self, pcm: bytes) -> None:
        """Take more audio, unless it has ended."""
        if len(self._pcm) + len(pcm) > MAX_WAITING_AUDIO_BYTES:
            raise LimitError("More audio was sent than a turn can hold")
        if not self._ended:
            self._pcm += pcm
            self._changed.set()

    def end(self) -> None:
        """Take no more audio."""
        self._ended = True
        self._changed.set()

    async def read(self, timeout: float) -> Samples | None:
        """Return the next slice, or None if the audio has ended or does not come."""
        if self.waiting:
            await asyncio.sleep(0)
        try:
            async with asyncio.timeout(timeout):
                while not self.waiting and not self._ended:
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            self.end()
        size = min(SLICE_BYTES, len(self._pcm) - len(self._pcm) % BYTES_PER_SAMPLE)
        piece = self._pcm[:size]
        del self._pcm[:size]
        return from_pcm(piece) if piece else None


class Client:
    """Home Assistant, as one turn sees it. `send` never blocks."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.send = send
        self.microphone = Microphone()
        # A guest may come before the turn has begun to run, so this is kept too.
        self.guest_came = False
        # The last draft that Home Assistant knows for a whole request.
        self.finished_draft: int | None = None
        self.on_guest: Callable[[], None] = lambda: None
        self._awaited: dict[tuple[str, object], asyncio.Future[Any]] = {}
        self._call_ids = count(1)
        self._taken_bytes = 0
        self._took = asyncio.Event()

    def receive(self, message: Message) -> None:
        """Take a message, or raise `RequestError`. A late answer is ignored."""
        match message:
            case bytes(pcm):
                self.microphone.add(pcm)
            case {"type": "end_audio"}:
                self.microphone.end()
            case {"type": "guest"}:
                self.guest_came = True
                self.on_guest()
            case {"type": "taken", "bytes": int(size)}:
                self._taken_bytes += size
                self._took.set()
            case {"type": "claim", "number": int(number), "handled": bool(handled)}:
                if handled and message.get("finished") is True:
                    self.finished_draft = number
                self._settle(("claim", number), handled)
            case {"type": "say", "text": str(text)}:
                self._settle(("say", None), text)
            case {"type": "tool_result", "id": str(call_id), "result": result}:
                self._settle(("tool_result", call_id), result)
            case _:
                raise RequestError("The turn was sent a message that makes no sense")

    def expect(self, kind: str, key: object = None) -> asyncio.Future[Any]:
        """Return the answer to come. Call this before asking for it."""
        answer = self._awaited[kind, key] = asyncio.get_running_loop().create_future()
        return answer

    async def run_tool(self, name: str, arguments: dict[str, Any]) -> object:
        """Have one of the offered tools run, and return its result."""
        call_id = str(next(self._call_ids))
        result = self.expect("tool_result", call_id)
        self.send(
            {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}
        )
        try:
            return await asyncio.wait_for(result, TOOL_SECONDS)
        except TimeoutError:
            return {"error": "The tool did not answer; it may or may not have run"}

    async def room_after(self, sent_bytes: int) -> None:
        """Wait until enough of the reply's audio has been taken to send more."""
        async with asyncio.timeout(TAKE_SECONDS):
            while sent_bytes - self._taken_bytes >= WINDOW_BYTES:
                self._took.clear()
                await self._took.wait()

    def _settle(self, key: tuple[str, object], value: object) -> None:
        if (answer := self._awaited.pop(key, None)) and not answer.done():
            answer.set_result(value)
