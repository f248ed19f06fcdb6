"""The one WebSocket that carries every robot's turns, and the brain's requests."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from itertools import count
from typing import Any

import aiohttp

from .errors import BrainError, BrainUnreachableError
from .messages import Audio, TurnRequest, read_event
from .turn import MAX_MESSAGE_BYTES, TURN_ID, BrainTurn
from .wire import as_brain_errors, authorization, parse

_LOGGER = logging.getLogger(__name__)

PROTOCOL_VERSION = 1
CONNECT_SECONDS = 5
RETRY_SECONDS = 1
# A brain that freezes is given up on after one and a half times this.
HEARTBEAT_SECONDS = 8
CLOSE_SECONDS = 1
MAX_UNSENT_BYTES = 32 << 20
MAX_REQUESTS = 32
REQUEST_SECONDS = 20

type RequestHandler = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]


class BrainLink:
    """Keeps a link to one brain, over a session that the caller owns.

    `on_change` is called when `connected` changes. `on_request` serves the brain's
    requests, and refuses one by raising `BrainError` with the reason.
    """

    def __init__(
        self,
        session: aiohttp.ClientSession,
        url: str,
        token: str,
        *,
        on_change: Callable[[], None],
        on_request: RequestHandler,
    ) -> None:
        self._session = session
        self._url = url.rstrip("/")
        self._token = token
        self._on_change = on_change
        self._on_request = on_request
        self._connection: _Connection | None = None
        # Why the link is down; a `BrainAuthError` means that the token is wrong.
        self.error: BrainError = BrainUnreachableError("The brain is not linked yet")

    @property
    def connected(self) -> bool:
        """Whether a turn can start now."""
        return self._connection is not None

    async def run(self) -> None:
        """Connect, and connect again, until cancelled."""
        while True:
            try:
                async with await self._connect() as socket:
                    await self._serve(socket)
            except BrainError as error:
                self.error = error
            await asyncio.sleep(RETRY_SECONDS)

    @asynccontextmanager
    async def turn(self, request: TurnRequest) -> AsyncIterator[BrainTurn]:
        """Start a turn. Leaving before `Done` cancels it."""
        if not (connection := self._connection):
            raise BrainUnreachableError(str(self.error))
        turn_id = next(connection.turn_ids)
        turn = connection.turns[turn_id] = BrainTurn(turn_id, connection.send)
        try:
            turn.start(request)
            yield turn
        finally:
            del connection.turns[turn_id]
            turn.fail(BrainError("The turn was cancelled"))

    async def _connect(self) -> aiohttp.ClientWebSocketResponse:
        with as_brain_errors():
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await self._session.ws_connect(
                        f"{self._url}/link",
                        params={"version": PROTOCOL_VERSION},
                        headers=authorization(self._token),
                        heartbeat=HEARTBEAT_SECONDS,
                        max_msg_size=MAX_MESSAGE_BYTES,
                        timeout=aiohttp.ClientWSTimeout(ws_close=CLOSE_SECONDS),
                    )
            except aiohttp.WSServerHandshakeError as error:
                if error.status in {HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND}:
                    raise BrainError(
                        "The brain and the integration are of different versions"
                    ) from None
                raise

    async def _serve(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        connection = self._connection = _Connection(socket, self._on_request)
        try:
            self._on_change()
            await connection.run()
        finally:
            self._connection = None
            self.error = BrainUnreachableError("The link to the brain was lost")
            for turn in connection.turns.values():
                turn.fail(BrainUnreachableError(str(self.error)))
        self._on_change()


class _Connection:
    """One socket's life. Reading never waits for a turn, so none holds up another."""

    def __init__(
        self, socket: aiohttp.ClientWebSocketResponse, on_request: RequestHandler
    ) -> None:
        self.turns: dict[int, BrainTurn] = {}
        self.turn_ids = count(1)
        self._socket = socket
        self._on_request = on_request
        self._outbox = asyncio.Queue[str | bytes]()
        self._unsent_bytes = 0
        self._requests: set[asyncio.Task[None]] = set()
        self._broken = asyncio.Event()

    def send(self, message: str | bytes) -> None:
        self._unsent_bytes += len(message)
        if self._unsent_bytes > MAX_UNSENT_BYTES:
            self._broken.set()
        if not self._broken.is_set():
            self._outbox.put_nowait(message)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as group:
            pumps = (
                group.create_task(self._read(group)),
                group.create_task(self._write()),
            )
            await self._broken.wait()
            for task in (*pumps, *self._requests):
                task.cancel()

    async def _write(self) -> None:
        try:
            while True:
                message = await self._outbox.get()
                if isinstance(message, str):
                    await self._socket.send_str(message)
                else:
                    await self._socket.send_bytes(message)
                self._unsent_bytes -= len(message)
        except OSError:
            self._broken.set()

    async def _read(self, group: asyncio.TaskGroup) -> None:
        async for frame in self._socket:
            match frame.data:
                case bytes(data) if len(data) > TURN_ID.size:
                    if turn := self.turns.get(*TURN_ID.unpack_from(data)):
                        turn.deliver(Audio(data[TURN_ID.size :]), len(data))
                case str(text):
                    self._route(parse(text), len(text), group)
        self._broken.set()

    def _route(self, message: Any, size: int, group: asyncio.TaskGroup) -> None:  # noqa: ANN401
        match message:
            case {"turn": int(turn_id)} if turn := self.turns.get(turn_id):
                try:
                    turn.deliver(read_event(message), size)
                except BrainError as error:
                    turn.fail(error)
            case {
                "type": "request",
                "id": int(request_id),
                "method": str(method),
                "params": dict(params),
            }:
                respond = partial(self._respond, request_id)
                if len(self._requests) >= MAX_REQUESTS:
                    respond(error="Home Assistant has too many requests to answer")
                    return
                task = group.create_task(self._answer(method, params, respond))
                self._requests.add(task)
                task.add_done_callback(self._requests.discard)

    async def _answer(
        self, method: str, params: dict[str, Any], respond: Callable[..., None]
    ) -> None:
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                respond(result=await self._on_request(method, params))
        except BrainError as error:
            respond(refusal=str(error))
        except Exception:
            _LOGGER.exception("Could not answer a request from the brain")
            respond(error="Home Assistant could not answer; its log says why")

    def _respond(self, request_id: int, **fields: object) -> None:
        self.send(json.dumps({"type": "response", "id": request_id} | fields))
