"""The faults in a gateway's set-up that its owner can mend."""

from ..errors import RobotRefusedError


class GatewayAuthError(RobotRefusedError):
    """The gateway wants a token, or another one."""


class GatewayHostError(RobotRefusedError):
    """The gateway does not answer to the name that we call it by."""


class NoOpusError(RobotRefusedError):
    """The gateway lacks the library that speech needs."""


class CapturesError(RobotRefusedError):
    """We could not delete a photo, so none may be taken."""
