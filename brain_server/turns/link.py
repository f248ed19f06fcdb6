"""One client's link: its turns, and the requests that are relayed to it."""

import asyncio
import json
import logging
import struct
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from ..errors import EngineError, LimitError, RequestError
from .client import Client, Message
from .faculties import Faculties
from .request import TurnRequest
from .turn import Turn

_LOGGER = logging.getLogger(__name__)

# Leads every binary message, in both directions.
TURN_ID = struct.Struct(">I")
MAX_TURNS = 32
MAX_MESSAGE_BYTES = 2 << 20
RELAY_SECONDS = 30


class Link:
    """Routes messages. It never waits for a turn, so none holds up another."""

    def __init__(
        self, faculties: Faculties, send: Callable[[str | bytes], None]
    ) -> None:
        self._faculties = faculties
        self._send = send
        self._turns: dict[int, tuple[Client, asyncio.Task[None]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._relayed: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._request_ids = count(1)

    def receive(self, message: Any) -> None:  # noqa: ANN401
        """Take parsed JSON or bytes. Raise `RequestError` if no turn is to blame."""
        match message:
            case bytes(data) if len(data) >= TURN_ID.size:
                self._to_turn(TURN_ID.unpack_from(data)[0], data[TURN_ID.size :])
            case {"turn": int(turn_id)} if 0 <= turn_id < 1 << 32:
                self._to_turn(turn_id, message)
            case {"type": "response", "id": int(request_id)}:
                if (response := self._relayed.get(request_id)) and not response.done():
                    response.set_result(message)
            case _:
                raise RequestError("A message must belong to a turn or to a request")

    async def relay(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Ask Home Assistant. Raise `RequestError` or `EngineError` if it will not."""
        request_id = next(self._request_ids)
        response = self._relayed[request_id] = asyncio.Future()
        request = {"id": request_id, "method": method, "params": params}
        self._send(json.dumps({"type": "request"} | request))
        try:
            await asyncio.wait([response], timeout=RELAY_SECONDS)
        finally:
            del self._relayed[request_id]
        match response.result() if response.done() else None:
            case {"result": dict(result)}:
                return result
            case {"refusal": str(reason)}:
                raise RequestError(reason)
            case {"error": str(reason)}:
                raise EngineError(reason)
        raise EngineError("Home Assistant did not answer")

    async def close(self) -> None:
        """Interrupt every turn, and fail every relayed request."""
        for response in self._relayed.values():
            if not response.done():
                response.set_result({})
        for turn_id in list(self._turns):
            self._end(turn_id)
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _to_turn(self, turn_id: int, message: Message) -> None:
        try:
            match message:
                case {"type": "start", **fields}:
                    self._start(turn_id, TurnRequest.from_dict(fields.get("request")))
                case {"type": "cancel"}:
                    self._end(turn_id)
                case _ if turn_id in self._turns:
                    self._turns[turn_id][0].receive(message)
        except RequestError as error:
            self._end(turn_id)
            self._send_failure(turn_id, error)

    def _start(self, turn_id: int, request: TurnRequest) -> None:
        if turn_id in self._turns:
            raise RequestError("That turn has started already")
        if len(self._turns) >= MAX_TURNS:
            raise LimitError(f"The brain takes {MAX_TURNS} turns at a time")
        client = Client(partial(self._send_for, turn_id))
        task = asyncio.create_task(Turn(request, self._faculties, client).run())
        self._turns[turn_id] = client, task
        self._tasks.add(task)
        task.add_done_callback(partial(self._finished, turn_id))

    def _end(self, turn_id: int) -> None:
        if turn_id in self._turns:
            self._turns.pop(turn_id)[1].cancel()

    def _finished(self, turn_id: int, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        self._turns.pop(turn_id, None)
        if error := task.exception():
            self._send_failure(turn_id, error)

    def _send_for(self, turn_id: int, message: Message) -> None:
        if isinstance(message, bytes):
            self._send(TURN_ID.pack(turn_id) + message)
        elif len(text := json.dumps(message | {"turn": turn_id})) < MAX_MESSAGE_BYTES:
            self._send(text)
        else:
            # The client would close the link, and every other turn with it.
            raise LimitError("A message is too large for the link")

    def _send_failure(self, turn_id: int, error: BaseException) -> None:
        self._send_for(turn_id, {"type": "error", "error": _explain(error)})


def _explain(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _explain(error.exceptions[0])
        case RequestError() | EngineError():
            return str(error)
        case TimeoutError():
            return "The turn stalled, waiting for Home Assistant"
    _LOGGER.error("A turn failed", exc_info=error)
    return "The brain failed; its log says why"
