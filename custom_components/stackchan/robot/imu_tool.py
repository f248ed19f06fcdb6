"""The IMU tool of patched firmware, whose name and answer no release has fixed."""

import math
import re

from .errors import RobotRefusedError
from .mcp import ToolSchemas

_IMU_NAME = re.compile(r"(?<![a-z])imu(?![a-z])")
_CHANGES_SOMETHING = re.compile(r"(?<![a-z])(set|reset|calibrate|enable|disable)")
# Such as `accel_g.x`, `acceleration.0`, `accel_x` or `ax`.
_AXIS = re.compile(
    r"acc.*(?<![a-z0-9])[xyz012](?![a-z0-9])|(?<![a-z])a(cc|ccel)?[xyz]$"
)
AXES = 3
MAX_DEPTH = 3


def find_imu_tool(tools: ToolSchemas) -> str | None:
    """Return the first tool that reads the IMU and needs no argument."""
    for name, schema in tools.items():
        reads = _IMU_NAME.search(name) and not _CHANGES_SOMETHING.search(name)
        if reads and not schema.get("required"):
            return name
    return None


def acceleration(report: object) -> float:
    """Return the size of the acceleration, in whatever unit the robot uses."""
    axes = [value for path, value in _numbers(report) if _AXIS.search(path)][:AXES]
    if len(axes) < AXES or not math.isfinite(size := math.hypot(*axes)):
        raise RobotRefusedError("the IMU reported no acceleration")
    return size


def _numbers(
    value: object, path: str = "", depth: int = MAX_DEPTH
) -> list[tuple[str, float]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict) and depth:
        return [
            number
            for key, part in value.items()
            for number in _numbers(part, f"{path}.{key}".lower(), depth - 1)
        ]
    if isinstance(value, float) or (type(value) is int and abs(value) < 2**53):
        return [(path, value)]
    return []
