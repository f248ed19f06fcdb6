"""What is done with one picture, on the worker's thread."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .baselines import Baselines
from .config import Recogniser
from .errors import Code, VisionError
from .face import Face, Floats, Pixels
from .finder import Finder
from .household import Household
from .pictures import Picture, decode
from .portrait import Flaw, Portrait, portray

_LOGGER = logging.getLogger(__name__)
MAX_FACES = 32
MAX_VERDICTS = 8

type Model = Callable[[Portrait], Floats]


@dataclass(frozen=True)
class Judge:
    """Tells members from strangers. A stranger's features end with the call."""

    household: Household
    recogniser: Recogniser
    describe: Model
    baselines: Baselines
    read_expression: Model | None = None

    def verdict(self, pixels: Pixels, face: Face) -> dict[str, Any]:
        """Say who a face is, or why that cannot be said."""
        portrait = portray(pixels, face)
        if isinstance(portrait, Flaw):
            return unsure(portrait)
        name, similarity = self._nearest(self.describe(portrait))
        if name is None:
            return unsure("nobody_enrolled")
        allowance = self.recogniser.caution * face.doubt
        if similarity < self.recogniser.stranger_below - allowance:
            return {"who": "stranger"}
        if similarity >= self.recogniser.owner_from:
            return {"who": "owner", "name": name, **self._expression(name, portrait)}
        return unsure("ambiguous")

    def enrol(self, name: str, portrait: Portrait, *, distinct: bool) -> dict[str, Any]:
        """Keep a member's features. With `distinct`, refuse another member's face."""
        name = self.household.known_as(name)
        features = self.describe(portrait)
        nearest, similarity = self._nearest(features)
        remarks = {}
        if nearest and nearest != name and similarity >= self.recogniser.same_from:
            warning = f"This looks like {nearest}, who is already enrolled"
            if distinct:
                raise VisionError(Code.SOMEONE_ELSE, warning, name=nearest)
            remarks = {"warning": warning, "resembles": nearest}
        self.household.add(name, self.recogniser, features)
        photos = self.household.photos(self.recogniser.name)[name]
        return {"name": name, "photos": photos, **remarks}

    def _nearest(self, features: Floats) -> tuple[str | None, float]:
        likeness = self.household.likeness(self.recogniser, features)
        return max(likeness.items(), key=lambda pair: pair[1], default=(None, -1))

    def _expression(self, name: str, portrait: Portrait) -> dict[str, Any]:
        if not self.read_expression:
            return {}
        scores = self.read_expression(portrait)
        try:
            return {"expression": self.baselines.observe(name, scores)}
        except VisionError as error:  # The verdict matters more; the status tells.
            _LOGGER.debug("No expression: %s", error)
            return {}


def unsure(reason: str) -> dict[str, Any]:
    """Return the absence of a verdict."""
    return {"who": "unsure", "reason": reason}


def survey(
    data: bytes, finder: Finder, judge: Judge | str, *, everyone: bool
) -> dict[str, Any]:
    """Describe a frame's faces. In place of a judge, give the reason for none."""
    picture = decode(data)
    faces: list[dict[str, Any]] = []
    for face in finder.find(picture.pixels, everyone=everyone)[:MAX_FACES]:
        if isinstance(judge, str):
            verdict = unsure(judge)
        elif len(faces) >= MAX_VERDICTS:
            verdict = unsure("crowd")
        else:
            verdict = judge.verdict(picture.pixels, face)
        score = round(face.score, 3)
        faces.append({"box": _box(picture, face), "score": score, **verdict})
    return {"width": picture.width, "height": picture.height, "faces": faces}


def _box(picture: Picture, face: Face) -> list[int]:
    """Return the part of a face's box that is in the original picture."""
    corner, size = face.scaled(picture.shrinkage).box.reshape(2, 2)
    edges = np.clip([corner, corner + size], 0, (picture.width, picture.height))
    (left, top), (right, bottom) = edges.round().astype(int).tolist()
    return [left, top, right - left, bottom - top]
