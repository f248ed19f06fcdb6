"""The brain's inner life: reports go out, and its mood comes back."""

from dataclasses import dataclass
from typing import Any, Self

import aiohttp

from .errors import BrainError
from .wire import as_brain_errors, authorization, read_answer

MOODS = ("calm", "cheerful", "sleepy", "hungry", "tense", "wistful")
STAGES = ("new", "acquainted", "friend", "close", "family")
MILESTONES = (
    *("first_talk", "first_pat", "talks_100", "talks_1000"),
    *("days_7", "days_30", "days_100", "days_365"),
    *STAGES[1:],
)
OCCASIONS = ("welcome", "follow_up", "silence", "morning", "evening", "doubt")
MAX_PATS = 100
MAX_QUOTA = 24
# A model may take a while to word a greeting.
REQUEST_SECONDS = 30


@dataclass(frozen=True, slots=True)
class InnerState:
    """What seldom changes. A mood or stage that we do not know is None."""

    mood: str | None
    face: str | None
    liveliness: float
    bond: str | None
    # The day on which each was reached.
    milestones: dict[str, str]
    # By language.
    doing: dict[str, str]
    # What is wrong with the routine files.
    problems: tuple[str, ...]

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Read the brain's answer, or raise `BrainError`."""
        match data:
            case {
                "mood": str(mood),
                "face": str() | None as face,
                "liveliness": float(liveliness) | int(liveliness),
                "bond": str(bond),
                "milestones": dict(milestones),
                "doing": dict() | None as doing,
                "problems": list(problems),
            }:
                return cls(
                    mood if mood in MOODS else None,
                    face,
                    min(1.5, max(0.5, liveliness)),
                    bond if bond in STAGES else None,
                    milestones,
                    doing or {},
                    tuple(map(str, problems)),
                )
        raise BrainError("The brain's answer holds no mood")


class LifeClient:
    """Talks to one brain, over a session that the caller owns."""

    def __init__(self, session: aiohttp.ClientSession, url: str, token: str) -> None:
        self._session = session
        self._url = f"{url.rstrip('/')}/life"
        self._token = token

    async def state(self) -> InnerState:
        """Ask how the brain is."""
        return InnerState.from_dict(await self._ask("GET", ""))

    async def report(self, report: dict[str, Any]) -> InnerState:
        """Tell the brain how a robot is, and what has happened to it."""
        return InnerState.from_dict(await self._ask("POST", "/report", report))

    async def reach_out(self, offer: dict[str, Any]) -> str | None:
        """Offer a robot's voice, and return what the brain has to say, if anything."""
        match await self._ask("POST", "/reach-out", offer):
            case {"say": str(words)}:
                return words
        return None

    async def _ask(self, method: str, path: str, body: object = None) -> object:
        with as_brain_errors():
            async with self._session.request(
                method,
                self._url + path,
                json=body,
                headers=authorization(self._token),
                timeout=aiohttp.ClientTimeout(total=REQUEST_SECONDS),
            ) as response:
                return await read_answer(response)
