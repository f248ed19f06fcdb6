"""A robot's pages for uploading and deleting face sets."""

from typing import Any

import probatio
from homeassistant.components.file_upload import process_uploaded_file
from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult
from homeassistant.const import CONF_NAME
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import selector

from ..avatars.library import DEFAULT, MAX_SETS, async_get_library
from ..robot.avatar_set import SET_BYTES, AvatarSet, SetMode
from .option_steps import OptionSteps

MENU: tuple[str, ...] = ("avatar_upload", "avatar_delete")
CONF_FILE = "file"
CONF_SETS = "sets"
MAX_NAME_LENGTH = 40
# The select would mistake the last two for its own states.
RESERVED_NAMES = {DEFAULT, "unavailable", "unknown"}
UPLOAD_FORM = probatio.Schema(
    {
        probatio.Required(CONF_NAME): selector.TextSelector(),
        probatio.Required(CONF_FILE): selector.FileSelector(
            selector.FileSelectorConfig(accept=".bin")
        ),
    }
)
LIMITS = {
    "layered_bytes": f"{SET_BYTES[SetMode.LAYERED]:,}",
    "matrix_bytes": f"{SET_BYTES[SetMode.MATRIX]:,}",
    "max_length": str(MAX_NAME_LENGTH),
    "max_sets": str(MAX_SETS),
}


class _RefusedError(Exception):
    """Why an upload is not taken: a field, a translation key and its placeholders."""

    def __init__(self, field: str, reason: str, **placeholders: str) -> None:
        super().__init__(reason)
        self.errors = {field: reason}
        self.placeholders = placeholders


class AvatarSteps(OptionSteps):
    """The steps that `MENU` names."""

    async def async_step_avatar_upload(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take a built set, and have this robot wear it."""
        entry = self.config_entry
        if entry.state is not ConfigEntryState.LOADED:
            return self.async_abort(reason="avatar_not_loaded")
        if not entry.runtime_data.avatar.supported:
            return self.async_abort(reason="avatar_unsupported")
        errors, placeholders, name = {}, {}, ""
        if user_input is not None:
            name = " ".join(user_input[CONF_NAME].split())
            try:
                await self._async_add_set(name, user_input[CONF_FILE])
            except _RefusedError as refusal:
                errors, placeholders = refusal.errors, refusal.placeholders
            else:
                entry.runtime_data.avatar.choose(name)
                return self.async_create_entry(data=entry.options)
        return self.async_show_form(
            step_id="avatar_upload",
            data_schema=self.add_suggested_values_to_schema(
                UPLOAD_FORM, {CONF_NAME: name}
            ),
            errors=errors,
            description_placeholders=LIMITS | placeholders,
        )

    async def async_step_avatar_delete(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Delete uploaded sets."""
        library = await async_get_library(self.hass)
        if user_input is not None:
            await library.async_delete(user_input[CONF_SETS])
            return self.async_create_entry(data=self.config_entry.options)
        if not library.uploaded:
            return self.async_abort(reason="avatar_none_uploaded")
        choice = selector.SelectSelector(
            selector.SelectSelectorConfig(
                options=sorted(library.uploaded),
                multiple=True,
                mode=selector.SelectSelectorMode.LIST,
            )
        )
        return self.async_show_form(
            step_id="avatar_delete",
            data_schema=probatio.Schema({probatio.Required(CONF_SETS): choice}),
        )

    async def _async_add_set(self, name: str, file_id: str) -> None:
        library = await async_get_library(self.hass)
        if not 0 < len(name) <= MAX_NAME_LENGTH or name.lower() in RESERVED_NAMES:
            raise _RefusedError(CONF_NAME, "avatar_name")
        if name not in library.uploaded and len(library.uploaded) >= MAX_SETS:
            raise _RefusedError("base", "avatar_library_full")
        new = await self.hass.async_add_executor_job(self._read_upload, file_id)
        try:
            await library.async_add(name, new)
        except (OSError, HomeAssistantError) as error:
            raise _RefusedError(
                "base", "avatar_not_stored", error=str(error)
            ) from error

    def _read_upload(self, file_id: str) -> AvatarSet:
        try:
            with process_uploaded_file(self.hass, file_id) as path:
                if (size := path.stat().st_size) not in SET_BYTES.values():
                    raise _RefusedError(
                        CONF_FILE, "avatar_size", file=path.name, size=f"{size:,}"
                    )
                return AvatarSet(path.read_bytes())
        except (ValueError, OSError) as error:  # An earlier try has used it up.
            raise _RefusedError(CONF_FILE, "avatar_upload_gone") from error
