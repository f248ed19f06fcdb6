"""What can go wrong when talking to a robot."""


class RobotError(Exception):
    """The robot did not do what it was asked."""


class RobotUnreachableError(RobotError):
    """The connection is gone, or the robot did not answer in time."""


class RobotRefusedError(RobotError):
    """The robot answered with an error, or with nonsense."""
