"""What the brain's HTTP routes and its link have in common."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp

from .errors import BrainAuthError, BrainError, BrainUnreachableError

# Longer than the brain waits for a model, so that its explanation arrives first.
ANSWER_SECONDS = 150
MAX_ANSWER_BYTES = 1 << 20
MAX_NAMES = 2500
MAX_NAME_CHARACTERS = 60


def authorization(token: str) -> dict[str, str]:
    """Return the header that carries the token."""
    token = token.strip()
    if not (token.isascii() and token.isprintable()):
        raise BrainAuthError("The token holds characters that no token has")
    return {"Authorization": f"Bearer {token}"}


def fitting_names(vocabulary: Iterable[str]) -> list[str]:
    """Return as much of a vocabulary as a brain takes."""
    return [name for name in vocabulary if len(name) <= MAX_NAME_CHARACTERS][:MAX_NAMES]


@contextmanager
def as_brain_errors() -> Iterator[None]:
    """Raise whatever goes wrong on the network as a `BrainError`."""
    try:
        yield
    except aiohttp.ClientResponseError as error:
        # Its request info holds the token, so it is not kept as the cause.
        raise refusal(error.status, None) from None
    except TimeoutError as error:
        raise BrainUnreachableError("The brain did not answer in time") from error
    except aiohttp.ClientError as error:
        raise BrainUnreachableError(f"Cannot reach the brain: {error}") from error


def refusal(status: int, answer: object) -> BrainError:
    """Return the error that an HTTP status and its parsed body stand for."""
    if status == HTTPStatus.UNAUTHORIZED:
        return BrainAuthError("The brain does not accept the token")
    match answer:
        case {"error": str(reason)}:
            return BrainError(reason)
    return BrainError(f"The server answered with HTTP status {status}")


def parse(body: bytes | bytearray | str) -> object:
    """Return JSON's value, or None if it is not JSON."""
    try:
        return json.loads(body)
    except ValueError, RecursionError:
        return None


async def read_answer(response: aiohttp.ClientResponse) -> object:
    """Return a response's JSON, or raise the refusal that it is."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_ANSWER_BYTES:
            raise BrainError("The answer is too large to be a brain's")
    if response.status != HTTPStatus.OK:
        raise refusal(response.status, parse(body))
    return parse(body)
