"""What all robots share: the routes, pairing, and how Home Assistant is found."""

from .addresses import Network
from .hub import Hub, async_get_hub
from .pairing import Attempt, RobotAwayError

__all__ = ["Attempt", "Hub", "Network", "RobotAwayError", "async_get_hub"]
