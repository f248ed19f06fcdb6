"""A virtual Stack-chan that is as strict as the real firmware."""

from .hardware.scene import Person
from .model import Firmware, State, Timings
from .robot import VirtualRobot

__all__ = ["Firmware", "Person", "State", "Timings", "VirtualRobot"]
