"""Requests that show a brain a picture, or ask about its sight."""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from io import BytesIO
from typing import Any, Self
from urllib.parse import quote

import aiohttp
from yarl import URL

from .errors import BrainError
from .wire import (
    ANSWER_SECONDS,
    MAX_ANSWER_BYTES,
    as_brain_errors,
    authorization,
    parse,
    read_answer,
    refusal,
)

# Longer than the brain lets a frame wait, so that its explanation arrives first.
FRAME_SECONDS = 35
# Less than a conversation waits for its answer.
DESCRIBE_SECONDS = 45
MAX_PHOTO_BYTES = 64 << 20


class VisionRefusedError(BrainError):
    """A refusal with a stable `code`; `name` is the other person that it concerns."""

    def __init__(self, reason: str, code: str, name: str | None = None) -> None:
        super().__init__(reason)
        self.code, self.name = code, name


class Who(StrEnum):
    """The verdict on a face."""

    OWNER = "owner"
    STRANGER = "stranger"
    UNSURE = "unsure"


class LayerState(StrEnum):
    """How far one layer of sight is from answering."""

    UNUSED = "unused"
    LOADING = "loading"
    READY = "ready"
    FAILED = "failed"
    OFF = "off"


@dataclass(frozen=True)
class Expression:
    """Eight channels; `z` is None until the person's baseline has warmed up."""

    scores: Mapping[str, float]
    z: Mapping[str, float] | None
    frames: int


@dataclass(frozen=True)
class Face:
    """A face in a frame. Its box is x, y, width and height, in pixels."""

    box: tuple[int, int, int, int]
    score: float
    who: Who = Who.UNSURE
    name: str | None = None
    reason: str | None = None
    expression: Expression | None = None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read one entry of an answer."""
        x, y, width, height = map(int, data["box"])
        reading = data.get("expression")
        return cls(
            (x, y, width, height),
            float(data["score"]),
            Who(data["who"]),
            data.get("name"),
            data.get("reason"),
            reading and Expression(reading["scores"], reading["z"], reading["frames"]),
        )


@dataclass(frozen=True)
class Sighting:
    """What a frame shows, the largest face first."""

    width: int
    height: int
    faces: tuple[Face, ...]


@dataclass(frozen=True)
class LayerStatus:
    """One layer. `problem` says what is missing and what to do about it."""

    state: LayerState
    engine: str
    problem: str | None = None
    notice: str | None = None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read one entry of an answer."""
        return cls(
            LayerState(data["state"]),
            data["engine"],
            data.get("problem"),
            data.get("notice"),
        )


@dataclass(frozen=True)
class VisionStatus:
    """Each layer, and how many people the present recogniser can know."""

    detection: LayerStatus
    recognition: LayerStatus
    expression: LayerStatus
    people: int


@dataclass(frozen=True)
class Person:
    """A household member. No photos means that another recogniser enrolled them."""

    name: str
    photos: int


class VisionClient:
    """Shows frames to one brain, over a session that the caller owns."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session = session
        self._url = URL(f"{url.rstrip('/')}/vision")
        self._token = token

    async def faces(
        self, jpeg: bytes, *, identify: bool = True, expression: bool = False
    ) -> Sighting:
        """Find the faces in a frame. Expressions are read only of known members."""
        url = (self._url / "faces").with_query(
            identify=int(identify), expression=int(expression)
        )
        answer = await self._ask("POST", url, data=BytesIO(jpeg))
        with _understanding():
            faces = tuple(map(Face.from_dict, answer["faces"]))
            return Sighting(int(answer["width"]), int(answer["height"]), faces)

    async def describe(self, jpeg: bytes, **details: str) -> str | None:
        """Return the vision model's sentence, or None if the brain has none."""
        body = {"imageB64": base64.b64encode(jpeg).decode()} | details
        url = self._url.parent / "events/observe"
        match await self._ask("POST", url, DESCRIBE_SECONDS, json=body):
            case {"observation": str(sentence)}:
                return sentence
        return None

    async def status(self) -> VisionStatus:
        """Ask how each layer stands, which loads nothing."""
        answer = await self._ask("GET", self._url / "status")
        with _understanding():
            return VisionStatus(
                LayerStatus.from_dict(answer["detection"]),
                LayerStatus.from_dict(answer["recognition"]),
                LayerStatus.from_dict(answer["expression"]),
                int(answer["people"]),
            )

    async def people(self) -> tuple[Person, ...]:
        """List the household."""
        answer = await self._ask("GET", self._url / "people")
        with _understanding():
            return tuple(Person(p["name"], int(p["photos"])) for p in answer["people"])

    async def enrol(self, name: str, photo: bytes, *, distinct: bool = True) -> Person:
        """Add one photo of a member. Twins need `distinct` off."""
        if len(photo) > MAX_PHOTO_BYTES:
            reason = f"A photo may be {MAX_PHOTO_BYTES >> 20} MB at most"
            raise VisionRefusedError(reason, "image_too_large")
        url = self._person(name).with_query(distinct=int(distinct))
        answer = await self._ask("POST", url, ANSWER_SECONDS, data=BytesIO(photo))
        with _understanding():
            return Person(answer["name"], int(answer["photos"]))

    async def forget(self, name: str) -> None:
        """Delete a member's features and expression baseline."""
        await self._ask("DELETE", self._person(name))

    async def reset_baselines(self) -> None:
        """Start everyone's expression baseline afresh."""
        await self._ask("DELETE", self._url / "baselines")

    def _person(self, name: str) -> URL:
        if not name:
            raise VisionRefusedError("A person needs a name", "bad_name")
        # Unescaped, the names "." and ".." would be steps in the path.
        segment = quote(name, safe="", errors="replace").replace(".", "%2E")
        return URL(f"{self._url}/people/{segment}", encoded=True)

    async def _ask(
        self,
        method: str,
        url: URL,
        seconds: float = FRAME_SECONDS,
        *,
        data: BytesIO | None = None,
        json: dict[str, str] | None = None,
    ) -> Any:  # noqa: ANN401 - JSON
        with as_brain_errors():
            async with self._session.request(
                method,
                url,
                data=data,
                json=json,
                allow_redirects=False,  # A picture goes to this brain or nowhere.
                headers=authorization(self._token),
                timeout=aiohttp.ClientTimeout(total=seconds),
            ) as response:
                if response.ok or not _is_short(response):
                    return await read_answer(response)
                match answer := parse(await response.read()):
                    case {"error": str(reason), "code": str(code), "name": str(name)}:
                        raise VisionRefusedError(reason, code, name)
                    case {"error": str(reason), "code": str(code)}:
                        raise VisionRefusedError(reason, code)
                raise refusal(response.status, answer)


def _is_short(response: aiohttp.ClientResponse) -> bool:
    return 0 < (response.content_length or 0) <= MAX_ANSWER_BYTES


@contextmanager
def _understanding() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise BrainError("The brain's answer about sight makes no sense") from error
