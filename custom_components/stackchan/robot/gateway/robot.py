"""A robot on the stackchan-mcp firmware, reached through its owner's gateway."""

import logging
import time
from collections.abc import AsyncIterator, Callable, Container
from typing import Self, override

from ..camera import PHOTO_TOOL
from ..errors import RobotError, RobotRefusedError
from ..events import Output, Summoned, Touched
from ..mcp_body import TOUCH_TOOL, McpBody
from ..microphone import Recording
from ..models import Firmware, Profile
from ..opus import FRAME_SECONDS
from .address import Address
from .camera import GatewayCamera
from .captures import Captures
from .errors import GatewayAuthError, NoOpusError
from .session import Session
from .speech import play_part
from .tools import RelayedTools

_LOGGER = logging.getLogger(__name__)


class GatewayRobot(McpBody):
    """Lasts for one of the robot's connections to the gateway.

    We hear of its microphone only afterwards, and can neither open nor close it.
    """

    firmware = Firmware.GATEWAY
    camera: GatewayCamera

    def __init__(  # noqa: PLR0913 - use `identify`
        self,
        session: Session,
        speech: Address,
        captures: Captures | None,
        *,
        device_id: str,
        connection_id: str,
        tools: Container[str],
    ) -> None:
        relay = RelayedTools(session, device_id)
        profile = Profile(self.firmware, session.version, self._features_of(tools))
        super().__init__(profile, relay, tools, relay.closed)
        self.camera = GatewayCamera(relay, captures)
        self.connection_id = connection_id
        self._session = session
        self._speech = speech
        self._device_id = device_id
        self._deaf_until = time.monotonic()

    @classmethod
    async def identify(
        cls,
        session: Session,
        speech: Address,
        captures: Captures | None,
        device_id: str,
    ) -> Self | None:
        """Return the robot, once the gateway knows what it can do."""
        await session.make_default(device_id)
        match await session.call("get_status"):
            case {"session_id": str(key), "device_id": name, "tools": list(listed)} if (
                listed and name == device_id
            ):
                tools = set(map(str, listed))
            case _:
                return None
        if captures is None:
            tools.discard(PHOTO_TOOL)
        if not session.reports_touch:
            tools.discard(TOUCH_TOOL)
        return cls(
            session,
            speech,
            captures,
            device_id=device_id,
            connection_id=key,
            tools=tools,
        )

    def feel(self, touch: Touched) -> None:
        """Take a touch that the gateway has passed on."""
        self._touched(touch)

    def hear(self, packets: list[bytes]) -> None:
        """Take a recording that has just ended."""
        self._overwritten(Output.LEDS, Output.FACE)
        began_at = time.monotonic() - len(packets) * FRAME_SECONDS
        if self.closed.is_set() or began_at < self._deaf_until:
            return
        self.discard_recording()
        self._recording = Recording(self._catch_up)
        for packet in packets:
            self._recording.add(packet)
        self._recording.end()
        self._emit(Summoned())

    def ignore_until_now(self) -> None:
        """Drop the recording that may be under way, when it arrives."""
        self._deaf_until = time.monotonic()

    @override
    async def listen(self, may_open: Callable[[], bool]) -> Recording:
        if not self._recording.unclaimed:
            raise RobotRefusedError("the gateway cannot open the microphone for us")
        self._recording.unclaimed = False
        return self._recording

    @override
    async def speak(self, frames: AsyncIterator[bytes]) -> None:
        try:
            # This waits out another client's `say`, or our sound would play late. It
            # also wakes the robot's radio, whose nap would cost the first words.
            await self._catch_up()
            await self._session.make_default(self._device_id)
            with self._moving_lips() as on_frame:
                async for frame in frames:
                    await play_part(self._speech, frame, frames, on_frame)
        except RobotError as error:
            if isinstance(error, GatewayAuthError | NoOpusError):
                _LOGGER.warning("The gateway does not play our speech: %s", error)
            self._session.in_doubt.set()
            raise
        finally:
            # A layered set keeps showing its closed-mouth frame.
            self._overwritten(Output.FACE, Output.LEDS)
