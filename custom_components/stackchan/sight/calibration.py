"""Learn both axis directions and the user's seat, from a few photos of them."""

import math
from dataclasses import replace

from ..errors import failure
from ..robot import Pose
from .aim import Calibration, Offset
from .gaze import Gaze
from .lens import Cause

STEP_DEGREES = 12
# A turn shifts the picture by less when the head looks up, and never by much more.
SHIFT_SHARES = (0.25, 1.6)
MAX_DRIFT_DEGREES = 3
CENTRED_DEGREES = 3
MAX_CENTRING_TURNS = 4


async def calibrate(gaze: Gaze, pose: Pose, offset: Offset) -> Calibration:
    """Start from a photo with a face in it, and end up facing that face."""
    yaw_sign = await _direction(gaze, pose, offset, "yaw", "right")
    pitch_sign = await _direction(gaze, pose, offset, "pitch", "up")
    # The shifts mean nothing unless the person stayed where they were.
    _, again = await _find(gaze, pose)
    if math.hypot(again.right - offset.right, again.up - offset.up) > MAX_DRIFT_DEGREES:
        raise failure("calibration_moved")
    calibration = Calibration(yaw_sign, pitch_sign)
    for _ in range(MAX_CENTRING_TURNS):
        pose, offset = await _find(gaze, calibration.aim(pose, offset))
        if offset.degrees <= CENTRED_DEGREES:
            break
    return replace(calibration, seat=calibration.aim(pose, offset))


async def _direction(
    gaze: Gaze, pose: Pose, offset: Offset, servo: str, axis: str
) -> int:
    """Return 1 if turning the servo up brings in what is right of or above centre."""
    start = getattr(pose, servo)
    # One way may push the face out of the picture, or the servo against its stop.
    for step in (STEP_DEGREES, -STEP_DEGREES):
        angles = {"yaw": pose.yaw, "pitch": pose.pitch, servo: start + step}
        if found := await gaze.look_at(Pose.nearest(**angles), Cause.USER):
            turned = getattr(found[0], servo) - start
            shift = getattr(offset, axis) - getattr(found[1], axis)
            low, high = (share * abs(turned) for share in SHIFT_SHARES)
            if abs(turned) >= STEP_DEGREES / 2 and low <= abs(shift) <= high:
                return 1 if shift * turned > 0 else -1
    raise failure("calibration_moved")


async def _find(gaze: Gaze, pose: Pose) -> tuple[Pose, Offset]:
    if (found := await gaze.look_at(pose, Cause.USER)) is None:
        raise failure("calibration_moved")
    return found
