"""The face sets that all robots choose from: ours, and those that were uploaded."""

import asyncio
import lzma
from functools import cache, partial
from pathlib import Path

from homeassistant.core import HomeAssistant
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
from homeassistant.util.file import write_utf8_file_atomic
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.signal_type import SignalType

from ..const import DOMAIN
from ..robot.avatar_set import AvatarSet

STORAGE_VERSION = 1
DEFAULT = "default"
MAX_SETS = 32
LIBRARY: HassKey[Library] = HassKey(f"{DOMAIN}_avatars")
LIBRARY_CHANGED = SignalType[()](f"{DOMAIN}_avatars_changed")


class UnreadableSetError(Exception):
    """A set's file is missing, or is no longer what was uploaded."""


@singleton(LIBRARY, async_=True)
async def async_get_library(hass: HomeAssistant) -> Library:
    """Return the library, reading its index on first use."""
    store = Store[dict[str, dict[str, str]]](
        hass, STORAGE_VERSION, f"{DOMAIN}.avatars", atomic_writes=True
    )
    stored = await store.async_load() or {}
    default = await hass.async_add_executor_job(_default_set)
    return Library(hass, store, default, stored.get("sets", {}))


@cache
def _default_set() -> AvatarSet:
    packed = Path(__file__).with_name("default.bin.xz").read_bytes()
    return AvatarSet(lzma.decompress(packed))


class Library:
    """Files are named by checksum, and lie where an update cannot replace them."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: Store[dict[str, dict[str, str]]],
        default: AvatarSet,
        uploaded: dict[str, str],
    ) -> None:
        self.default = default
        self.uploaded = uploaded
        self._hass = hass
        self._store = store
        self._folder = Path(hass.config.path(DOMAIN, "avatars"))
        self._changing = asyncio.Lock()

    @property
    def checksums(self) -> dict[str, str]:
        """Every set's checksum, by name."""
        return {DEFAULT: self.default.checksum} | dict(sorted(self.uploaded.items()))

    async def async_read(self, checksum: str) -> AvatarSet:
        """Return a set, or raise UnreadableSetError."""
        if checksum == self.default.checksum:
            return self.default
        path = self._path(checksum)
        try:
            found = await self._hass.async_add_executor_job(
                lambda: AvatarSet(path.read_bytes())
            )
        except (OSError, ValueError) as error:
            raise UnreadableSetError(f"cannot read {path}") from error
        if found.checksum != checksum:
            raise UnreadableSetError(f"{path} is damaged")
        return found

    async def async_add(self, name: str, new: AvatarSet) -> None:
        """Keep a set, in place of any with that name."""

        def write() -> None:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_utf8_file_atomic(str(self._path(new.checksum)), new.data, mode="wb")

        async with self._changing:
            await self._hass.async_add_executor_job(write)
            await self._async_keep_only(self.uploaded | {name: new.checksum})

    async def async_delete(self, names: list[str]) -> None:
        """Forget these sets."""
        async with self._changing:
            kept = {
                name: each for name, each in self.uploaded.items() if name not in names
            }
            await self._async_keep_only(kept)

    async def _async_keep_only(self, sets: dict[str, str]) -> None:
        unused = set(self.uploaded.values()) - set(sets.values())
        await self._store.async_save({"sets": sets})
        self.uploaded = sets
        async_dispatcher_send(self._hass, LIBRARY_CHANGED)
        for path in map(self._path, unused):
            await self._hass.async_add_executor_job(
                partial(path.unlink, missing_ok=True)
            )

    def _path(self, checksum: str) -> Path:
        return self._folder / f"{checksum}.bin"
