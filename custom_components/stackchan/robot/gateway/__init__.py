"""The wire to a stackchan-mcp gateway, and to the robot that is connected to it."""

from .address import Address
from .captures import Captures
from .errors import CapturesError, GatewayAuthError, GatewayHostError, NoOpusError
from .robot import GatewayRobot
from .session import Session
from .speech import check_speech

__all__ = [
    "Address",
    "Captures",
    "CapturesError",
    "GatewayAuthError",
    "GatewayHostError",
    "GatewayRobot",
    "NoOpusError",
    "Session",
    "check_speech",
]
