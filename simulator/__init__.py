"""A virtual Stack-chan that is as strict as the real firmware."""

from .model import Firmware, State, Timings
from .robot import VirtualRobot

__all__ = ["Firmware", "State", "Timings", "VirtualRobot"]
