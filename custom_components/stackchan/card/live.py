"""What a robot's body shows, streamed to a card and kept out of entity states."""

import asyncio
from collections.abc import Callable
from typing import Any

from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback

from ..body import Activity
from ..coordinator import RobotConfigEntry, RobotCoordinator
from ..robot import DARK_RING, PITCH_RANGE, YAW_RANGE, Feature, Pose

# The ring's own frame rate.
MIN_INTERVAL_SECONDS = 0.1

type View = dict[str, Any]


def view_of(robot: RobotCoordinator) -> View:
    """Return all that the card draws."""
    body, profile = robot.body, robot.profile
    # A robot that hangs up between conversations keeps its ring as it was.
    online = robot.data.reachable or not profile.firmware.stays_connected
    lit = online and Feature.LEDS in profile.features
    head = {
        "now": _angles(body.head.wanted()[0].pose),
        "rest": _angles(body.pose),
        "home": _angles(profile.firmware.home_pose),
        "limits": {"yaw": YAW_RANGE, "pitch": PITCH_RANGE},
    }
    return {
        "link": "connected"
        if robot.data.reachable
        else "idle"
        if online
        else "offline",
        "face": body.face.wanted()[0],
        "frames": robot.avatar.data.pictured if robot.avatar.supported else None,
        "blinking": body.blinking.wanted()[0],
        "speaking": body.activity is Activity.SPEAKING,
        "ring": body.leds.wanted()[0] if lit else DARK_RING,
        "head": head if Feature.HEAD in profile.features else None,
    }


def _angles(pose: Pose) -> dict[str, int]:
    return {"yaw": pose.yaw, "pitch": pose.pitch}


class LiveView:
    """Sends the latest view when it changes. It outlives reloads of the robot."""

    def __init__(
        self, hass: HomeAssistant, entry: RobotConfigEntry, send: Callable[[View], None]
    ) -> None:
        self._loop = hass.loop
        self._entry = entry
        self._send = send
        self._robot: RobotCoordinator | None = None
        self._watches: list[CALLBACK_TYPE] = []
        self._sent: View | None = None
        self._not_before = 0.0
        self._due: asyncio.TimerHandle | None = None
        self._stop_following = entry.async_on_state_change(self._follow)
        self._follow()

    @callback
    def close(self) -> None:
        """Send nothing more."""
        self._stop_following()
        self._unwatch()
        if self._due is not None:
            self._due.cancel()

    @callback
    def _follow(self) -> None:
        self._unwatch()
        if self._entry.state is ConfigEntryState.LOADED:
            robot = self._robot = self._entry.runtime_data
            body = robot.body
            # The caption begins and ends with speech.
            outputs = (body.face, body.head, body.leds, body.blinking, body.caption)
            self._watches = [
                *(output.watch(self._changed) for output in outputs),
                robot.async_add_listener(self._changed),
                robot.avatar.async_add_listener(self._changed),
            ]
        self._changed()

    def _unwatch(self) -> None:
        self._robot = None
        while self._watches:
            self._watches.pop()()

    @callback
    def _changed(self, *_details: object) -> None:
        if self._due is None:
            self._due = self._loop.call_at(self._not_before, self._flush)

    def _flush(self) -> None:
        self._due = None
        view = view_of(self._robot) if self._robot else {"link": "unloaded"}
        if view != self._sent:
            self._sent = view
            self._not_before = self._loop.time() + MIN_INTERVAL_SECONDS
            self._send(view)
