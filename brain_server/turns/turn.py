"""One turn: listen, start a draft at each pause, and commit the one that lasts."""

import asyncio
import time
from typing import Any

from ..speech.audio import Samples
from .client import Client
from .draft import Draft
from .endpointer import Endpointer
from .faculties import Faculties
from .request import TurnRequest

# The pause at which a draft starts. A remote transcription can be abandoned, so it
# starts at the first gap. A local one runs to its end and would hold up the next,
# so it waits out the gaps between words.
REMOTE_DRAFT_MS = 50
LOCAL_DRAFT_MS = 200
# After this many drafts in one turn, a remote service too is spared the short gaps.
MAX_EAGER_DRAFTS = 12
# The share of the patience that a clearly finished request gets.
FINISHED_PATIENCE = 0.85

MAX_WAIT_FOR_SPEECH_MS = 30_000
# The client, told that speech had started, no longer keeps its own time.
MAX_WAIT_AFTER_NOISE_MS = 8000
MIN_WAIT_FOR_SPEECH_MS = 18_000
# Wi-Fi may stall and catch up, so audio that fails to come is not at once a pause.
STALL_MS = 3000
MAX_LISTENING_SECONDS = 120


class Turn:
    """Cancel `run` to interrupt it."""

    def __init__(
        self, request: TurnRequest, faculties: Faculties, client: Client
    ) -> None:
        self._request = request
        self._faculties = faculties
        self._client = client
        self._ear = Endpointer(faculties.new_voice_detector())
        self._draft: Draft | None = None
        self._dropping: set[asyncio.Future[Any]] = set()
        self._drafts = 0
        self._drafted_ms = 0
        self._overtime_ms = 0

    async def run(self) -> None:
        """Hear the request and answer it, ending with `done` or by raising."""
        if self._request.aloud:
            self._faculties.speaking.wake()
        try:
            if self._request.text is None:
                draft = await self._listen()
            else:
                draft = self._start_draft(self._request.text)
            self._client.microphone.end()
            await draft.commit(self._ear.pause_ms + self._overtime_ms)
        finally:
            self._drop_draft()
            await asyncio.gather(*self._dropping)

    async def _listen(self) -> Draft:
        ear, microphone = self._ear, self._client.microphone
        self._faculties.hearing.check_language(self._request.situation.language)
        self._faculties.hearing.wake()
        deadline = time.monotonic() + MAX_LISTENING_SECONDS
        give_up_ms = MAX_WAIT_FOR_SPEECH_MS
        while True:
            samples = await microphone.read(self._stall_ms() / 1000)
            if samples is not None:
                self._hear(samples)
            closed = samples is None or time.monotonic() > deadline
            if ear.start_ms is None:
                if closed or ear.now_ms >= give_up_ms:
                    return self._start_draft("")
            elif (
                closed
                or ear.outlasts(self._patience_ms())
                or ear.now_ms - ear.start_ms >= self._request.longest_ms
            ):
                draft = self._draft or self._start_draft(ear.recording())
                # If this was a cough, the request is in the audio that comes meanwhile.
                began = time.monotonic()
                await draft.transcribed()
                self._overtime_ms = round(1000 * (time.monotonic() - began))
                if not draft.is_noise:
                    self._client.send({"type": "speech_ended"})
                    return draft
                self._drop_draft()
                ear.forget()
                give_up_ms = min(
                    MAX_WAIT_FOR_SPEECH_MS,
                    max(MIN_WAIT_FOR_SPEECH_MS, ear.now_ms + MAX_WAIT_AFTER_NOISE_MS),
                )
            elif not self._draft and not microphone.waiting and self._worth_a_draft():
                self._start_draft(ear.recording())

    def _hear(self, samples: Samples) -> None:
        was_quiet = self._ear.start_ms is None
        self._ear.feed(samples)
        if was_quiet and self._ear.start_ms is not None:
            self._client.send({"type": "speech_started"})
        if self._ear.end_ms > self._drafted_ms:
            self._drop_draft()

    def _patience_ms(self) -> int:
        finished = self._draft and self._client.finished_draft == self._drafts
        return round(self._request.patience_ms * (FINISHED_PATIENCE if finished else 1))

    def _stall_ms(self) -> int:
        if self._ear.start_ms is None:
            return MAX_WAIT_FOR_SPEECH_MS
        return STALL_MS + self._request.patience_ms

    def _worth_a_draft(self) -> bool:
        situation = self._request.situation
        eager = self._drafts < MAX_EAGER_DRAFTS and not (
            self._faculties.hearing.is_local(situation.language)
        )
        return not situation.long_form and self._ear.pause_ms >= (
            REMOTE_DRAFT_MS if eager else LOCAL_DRAFT_MS
        )

    def _start_draft(self, said: Samples | str) -> Draft:
        self._drafts += 1
        self._drafted_ms = self._ear.now_ms
        self._draft = Draft(
            self._drafts, said, self._request, self._faculties, self._client
        )
        return self._draft

    def _drop_draft(self) -> None:
        # An engine may be slow to stop, and listening must not wait for it.
        if self._draft:
            self._dropping.add(ended := self._draft.drop())
            ended.add_done_callback(self._dropping.discard)
            self._draft = None
