"""The vocabulary of the simulator."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

type Json = dict[str, Any]


class Firmware(StrEnum):
    """What the robot is flashed with."""

    FACTORY = "factory"
    MCP = "mcp"


class State(StrEnum):
    """The firmware's device state, which it never reports to a server."""

    OFF = "off"
    ACTIVATING = "activating"
    IDLE = "idle"
    CONNECTING = "connecting"
    LISTENING = "listening"
    SPEAKING = "speaking"


@dataclass(frozen=True, kw_only=True)
class Timings:
    """The firmware's delays and limits, for tests to shorten."""

    ota_retry_seconds: float = 10
    activation_seconds: float = 100
    http_seconds: float = 30
    handshake_seconds: float = 10
    hello_seconds: float = 10
    mdns_seconds: float = 15
    reconnect_seconds: float = 5
    reconnect_max_seconds: float = 60
    channel_seconds: float = 120
    power_save_jitter_seconds: float = 0.8
    listen_limit_seconds: float = 30
    warm_up_seconds: float = 0.12
    photo_seconds: float = 0.5
    touch_gap_seconds: float = 0.8
    touch_reset_seconds: float = 3

    # Estimates: the firmware's source gives no figure.
    tts_start_seconds: float = 0.025
    restart_seconds: float = 1

    # Not the firmware's: how long a server may take before it is at fault.
    abort_answer_seconds: float = 3
    neglect_seconds: float = 60


class Restart(Exception):  # noqa: N818 - a reboot on request is no error
    """Raised in any of the firmware's tasks, reboots the robot."""
