"""The model chosen in Home Assistant, which goes before those in the config file."""

import asyncio
import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

import probatio

from ..errors import EngineError
from ..private_files import write_private
from .config import CHOSEN_ENTRY, AnthropicEntry, EndpointEntry
from .engine import ChatEngine, RefusalError
from .fallback import KEY_REFUSED, EngineList, explain_trial, try_engine
from .model_lists import ChoiceError, list_models

_LOGGER = logging.getLogger(__name__)
FILE_NAME = "chat.json"
VERSION = 1
_FAULTY_FIELDS = {"url": "bad_address", "api_key": "bad_key"}
_REQUEST_REFUSED = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.UNPROCESSABLE_CONTENT,
    # OpenRouter's answer when no provider of a model takes tools.
    HTTPStatus.NOT_FOUND,
    # llama.cpp's, when it runs without its template engine.
    HTTPStatus.INTERNAL_SERVER_ERROR,
)


class NewerFileError(EngineError):
    """A later version wrote the file, so it is neither read nor replaced."""


def read_choice(folder: Path) -> EndpointEntry | None:
    """Return the stored choice, or raise `EngineError`."""
    file = folder / FILE_NAME
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > VERSION:
            raise NewerFileError(
                f"{file} is from a newer version. Update the brain, or move it away"
            )
        return _entry(stored["chat"])
    except FileNotFoundError:
        return None
    except OSError as error:
        raise EngineError(f"Cannot read {file}: {error.strerror}") from error
    except ChoiceError, KeyError, TypeError, ValueError:
        reason = f"{file} is damaged. Choose the model again in Home Assistant"
        raise EngineError(reason) from None


def public_fields(entry: EndpointEntry) -> dict[str, Any]:
    """Return all of an entry but its key."""
    engine = "anthropic" if isinstance(entry, AnthropicEntry) else "openai"
    fields = asdict(entry)
    del fields["api_key"], fields["extra"]
    return {"engine": engine, **fields}


class ModelChoice:
    """Tries, stores and applies a choice, one change at a time."""

    def __init__(
        self,
        folder: Path,
        engines: EngineList,
        build: Callable[[EndpointEntry], ChatEngine],
    ) -> None:
        self.entry: EndpointEntry | None = None
        self._folder, self._engines, self._build = folder, engines, build
        self._changing = asyncio.Lock()
        try:
            self.entry = read_choice(folder)
        except EngineError as error:
            _LOGGER.warning("No chosen model: %s", error)
        if self.entry:
            engines.put_first(build(self.entry), self.entry.api_key)

    async def models(self, server: dict[str, Any]) -> tuple[str, list[str]]:
        """Return a server's full address and its models, or raise `ChoiceError`."""
        return await list_models(self._completed(server | {"model": "any"}))

    async def choose(self, fields: dict[str, Any]) -> None:
        """Make a model the first, if it answers a real turn; or raise `ChoiceError`."""
        entry = await self._tried(self._completed(fields))
        await asyncio.shield(self._apply(entry))
        _LOGGER.info("The chosen chat model is now %s", entry.model)

    async def forget(self) -> None:
        """Go back to the config file's list alone."""
        await asyncio.shield(self._apply(None))

    def _completed(self, fields: dict[str, Any]) -> EndpointEntry:
        """Return an entry that has the stored key only if it has the same address."""
        old = self.entry
        if old and old.api_key and "api_key" not in fields:
            kept = _entry(fields | {"api_key": old.api_key})
            if (type(kept), kept.url) == (type(old), old.url):
                return kept
        return _entry(fields)

    async def _tried(self, entry: EndpointEntry) -> EndpointEntry:
        """Return the entry, without tools if the model answers only without them."""
        engine = await asyncio.to_thread(self._build, entry)  # It imports an SDK.
        try:
            await try_engine(engine)
        except EngineError as error:
            status = error.status if isinstance(error, RefusalError) else None
            if entry.tools and status in _REQUEST_REFUSED:
                return await self._tried(replace(entry, tools=False))
            code = "key_refused" if status in KEY_REFUSED else "no_reply"
            reason = explain_trial(engine, error, [entry.api_key])
            raise ChoiceError(code, reason) from None
        finally:
            await engine.close()
        return entry

    async def _apply(self, entry: EndpointEntry | None) -> None:
        async with self._changing:
            await asyncio.to_thread(self._store, entry)
            engine = await asyncio.to_thread(self._build, entry) if entry else None
            self.entry = entry
            await self._engines.replace_first(engine, entry.api_key if entry else None)

    def _store(self, entry: EndpointEntry | None) -> None:
        file = self._folder / FILE_NAME
        try:
            read_choice(self._folder)
        except NewerFileError:
            raise
        except EngineError:
            _LOGGER.info("Replacing %s, which could not be read", file)
        try:
            if entry is None:
                file.unlink(missing_ok=True)
                return
            key = {"api_key": entry.api_key} if entry.api_key else {}
            stored = {"version": VERSION, "chat": public_fields(entry) | key}
            write_private(file, json.dumps(stored))
        except OSError as error:
            raise EngineError(f"Cannot write {file}: {error.strerror}") from error


def _entry(fields: dict[str, Any]) -> EndpointEntry:
    try:
        (entry,) = CHOSEN_ENTRY([fields])
    except probatio.MultipleInvalid as error:
        mistake = error.errors[0]
        field = "".join(map(str, mistake.path[1:2]))
        code = _FAULTY_FIELDS.get(field, "bad_request")
        raise ChoiceError(code, f"{field}: {mistake.msg}") from None
    chosen: EndpointEntry = replace(entry, url=entry.url.rstrip("/"))
    return chosen
