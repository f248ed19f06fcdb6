"""The wire to a robot. Nothing in this package imports Home Assistant."""

from .direct import DirectRobot
from .errors import RobotError, RobotRefusedError, RobotUnreachableError
from .events import Output, Overwritten, RobotEvent, Summoned, Touched
from .factory_firmware import FactoryRobot
from .identify import identify
from .link import Link
from .mcp_firmware import McpRobot
from .models import (
    DARK_RING,
    LED_COUNT,
    PITCH_RANGE,
    YAW_RANGE,
    Color,
    Face,
    Feature,
    Firmware,
    Pose,
    Profile,
    Ring,
    Status,
)
from .robot import Robot
from .transfers import Transfers

__all__ = [
    "DARK_RING",
    "LED_COUNT",
    "PITCH_RANGE",
    "YAW_RANGE",
    "Color",
    "DirectRobot",
    "Face",
    "FactoryRobot",
    "Feature",
    "Firmware",
    "Link",
    "McpRobot",
    "Output",
    "Overwritten",
    "Pose",
    "Profile",
    "Ring",
    "Robot",
    "RobotError",
    "RobotEvent",
    "RobotRefusedError",
    "RobotUnreachableError",
    "Status",
    "Summoned",
    "Touched",
    "Transfers",
    "identify",
]
