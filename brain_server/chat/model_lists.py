"""Asking a server which models it has."""

import asyncio
import json
from http import HTTPStatus

import httpx2

from .config import AnthropicEntry, EndpointEntry

LIST_SECONDS = 10
MAX_LIST_BYTES = 8 << 20
MAX_MODELS = 1000
MAX_NAME_CHARACTERS = 200


class ChoiceError(Exception):
    """A server or a model did not pass. `code` says how. No message holds a key."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


async def list_models(entry: EndpointEntry) -> tuple[str, list[str]]:
    """Return the address that has the API, and its models if it lists them."""
    url, key = entry.url, entry.api_key
    try:
        async with asyncio.timeout(LIST_SECONDS), httpx2.AsyncClient() as http:
            http.timeout = httpx2.Timeout(None)
            if isinstance(entry, AnthropicEntry):
                http.headers["Anthropic-Version"] = "2023-06-01"
                http.headers.update({"X-Api-Key": key} if key else {})
                route = f"{url.removesuffix('/v1')}/v1/models?limit={MAX_MODELS}"
                return url, await _names(http, route) or []
            http.headers.update({"Authorization": f"Bearer {key}"} if key else {})
            # People give Ollama's address as it prints it, without the API's path.
            for base in [f"{url}/v1", url] if httpx2.URL(url).path == "/" else [url]:
                if (names := await _names(http, f"{base}/models")) is not None:
                    return base, names
            return url, []
    except httpx2.InvalidURL:
        raise ChoiceError("bad_address", "url: correct the host or port") from None
    except (httpx2.HTTPError, TimeoutError) as error:
        reason = f"{url} cannot be reached ({type(error).__name__})"
        raise ChoiceError("unreachable", reason) from None


async def _names(http: httpx2.AsyncClient, url: str) -> list[str] | None:
    body = bytearray()
    async with http.stream("GET", url) as response:
        # Not 403, which a key gets that may chat but not list.
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise ChoiceError("key_refused", "The server wants a key, or another one")
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_LIST_BYTES:
                return []
    try:
        # Ollama's list is null until a model has been pulled.
        names = {model["id"] for model in json.loads(body)["data"] or ()}
    except KeyError, RecursionError, TypeError, ValueError:
        return None
    return sorted(
        name
        for name in names
        if isinstance(name, str) and 0 < len(name) <= MAX_NAME_CHARACTERS
    )[:MAX_MODELS]
