"""What recognising an utterance yields: something to do later, and its answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Answer:
    """What to say once a deed is done. With no text, nothing is said."""

    text: str
    expects_answer: bool = False
    ends_conversation: bool = False
    understood: bool = True


type Deed = Callable[[], Awaitable[Answer]]


@dataclass(frozen=True, slots=True)
class Finished:
    """The deed for a request that lacks nothing, so that more is unlikely to come."""

    deed: Deed

    def __call__(self) -> Awaitable[Answer]:
        """Do it."""
        return self.deed()
