"""The people around the robot, as its camera sees them."""

import io
import math
from dataclasses import dataclass, field
from functools import lru_cache

import av
import numpy as np
from PIL import Image, ImageOps

from .camera import HEIGHT, WIDTH, bare_wall, encode_jpeg, sample_photo
from .portrait import drawn_portrait

FIELD_OF_VIEW_DEGREES = 66
FOCAL_PIXELS = WIDTH / 2 / math.tan(math.radians(FIELD_OF_VIEW_DEGREES / 2))
# Whatever is this far from the lens's axis is well out of the picture.
MIN_DEPTH = math.cos(math.radians(70))


@dataclass(kw_only=True)
class Person:
    """A portrait that always faces the robot. Angles are those that centre it."""

    # Any picture file. Without one, a drawn face stands in.
    picture: bytes | None = field(default=None, repr=False)
    bearing: float = 0
    elevation: float = 35
    distance: float = 0.5
    # Of the whole picture, in metres like the distance.
    width: float = 0.35

    def seen_from(self, yaw: float, pitch: float) -> tuple[float, float, float]:
        """Return the direction to the person: right of, above and along the lens."""
        aside, up, tilt = map(math.radians, (self.bearing - yaw, self.elevation, pitch))
        ahead, above = math.cos(up) * math.cos(aside), math.sin(up)
        return (
            math.cos(up) * math.sin(aside),
            above * math.cos(tilt) - ahead * math.sin(tilt),
            above * math.sin(tilt) + ahead * math.cos(tilt),
        )


@dataclass(kw_only=True)
class Scene:
    """Who is in the room, and how the camera is built."""

    people: list[Person] = field(default_factory=list)
    mirrored: bool = False
    # The picture stays upright, but a larger pitch looks down.
    pitch_reversed: bool = False
    # Seconds from exposure to upload, on top of the firmware's own.
    photo_delay: float = 0

    def photograph(self, yaw: float, pitch: float) -> bytes:
        """Return the JPEG that a pinhole camera takes from a pose of the head."""
        if not self.people:
            return sample_photo()
        photo = Image.fromarray(bare_wall())
        for person in sorted(self.people, key=lambda each: -each.distance):
            right, above, depth = person.seen_from(yaw, self.gaze_elevation(pitch))
            if depth < MIN_DEPTH:
                continue
            portrait = _open(person.picture)
            scale = FOCAL_PIXELS * person.width / person.distance / portrait.width
            portrait = ImageOps.scale(portrait, scale / depth)
            left = (WIDTH - portrait.width) / 2 + FOCAL_PIXELS * right / depth
            top = (HEIGHT - portrait.height) / 2 - FOCAL_PIXELS * above / depth
            photo.paste(portrait, (round(left), round(top)), portrait)
        if self.mirrored:
            photo = ImageOps.mirror(photo)
        return encode_jpeg(av.VideoFrame.from_ndarray(np.array(photo), format="rgb24"))

    def gaze_elevation(self, pitch: float) -> float:
        """Return how far above level the lens points."""
        return 90 - pitch if self.pitch_reversed else pitch


@lru_cache(maxsize=16)
def _open(picture: bytes | None) -> Image.Image:
    if picture is None:
        return drawn_portrait()
    return Image.open(io.BytesIO(picture)).convert("RGBA")
