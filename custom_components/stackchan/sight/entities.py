"""The entities of sight."""

from homeassistant.components.binary_sensor import BinarySensorDeviceClass

from ..coordinator import RobotCoordinator
from ..entity import RobotBinarySensor, RobotBinarySensorDescription

PRESENCE = RobotBinarySensorDescription(
    key="presence",
    device_class=BinarySensorDeviceClass.OCCUPANCY,
    layer=lambda robot: robot.sight.presence,
    read=lambda robot: robot.sight.presence.data,
)


def binary_sensors(robot: RobotCoordinator) -> list[RobotBinarySensor]:
    """Return the presence sensor."""
    return [RobotBinarySensor(robot, PRESENCE)]
