"""A robot's options for sight, and the household that its brain knows."""

import asyncio
from dataclasses import asdict
from typing import Any

import probatio
from homeassistant.components.file_upload import process_uploaded_file
from homeassistant.config_entries import ConfigEntryState, ConfigFlowResult
from homeassistant.const import CONF_NAME
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import selector

from ..brain import BrainError
from ..brain.vision import MAX_PHOTO_BYTES, Person, VisionRefusedError
from ..coordinator import RobotCoordinator, loaded_robots
from ..sight.brain import vision_client
from ..sight.lens import Cause
from ..sight.options import PAGE, Options
from .option_steps import OptionSteps

MENU: tuple[str, ...] = (PAGE, "household")

CAMERA_PHOTOS = 3
# Time to look up from the screen, and to turn the head a little.
POSE_SECONDS = 1.5
TRANSLATED_REFUSALS = {
    *("no_face", "several_faces", "face_too_small", "face_blurred", "face_dark"),
    *("face_turned", "face_cut_off", "face_unclear", "not_an_image", "truncated_image"),
    *("image_too_large", "someone_else", "bad_name", "household_full", "loading"),
}
TRANSLATED_FAILURES = {"sight_off", "camera_private", "sight_needs_brain"}


def _amount(low: int, high: int, unit: str) -> selector.NumberSelector:
    return selector.NumberSelector(
        selector.NumberSelectorConfig(
            min=low,
            max=high,
            unit_of_measurement=unit,
            mode=selector.NumberSelectorMode.BOX,
        )
    )


SIGHT_FIELDS = {
    "absence_minutes": _amount(1, 240, "min"),
    "observe": selector.BooleanSelector(),
    "observe_minutes": _amount(5, 1440, "min"),
    "expression": selector.BooleanSelector(),
    "double_pat_photo": selector.BooleanSelector(),
    "album_days": _amount(0, 3650, "d"),
}
NAME_FORM = probatio.Schema({probatio.Required(CONF_NAME): selector.TextSelector()})
LOOK_ALIKE = {probatio.Optional("look_alike"): selector.BooleanSelector()}
UPLOAD_FORM = NAME_FORM.extend(
    {
        probatio.Required("photo"): selector.FileSelector(
            selector.FileSelectorConfig(accept="image/*,.heic,.heif")
        )
    }
)


class SightSteps(OptionSteps):
    """The steps that `MENU` names. Enrolment is kept by the brain, for all robots."""

    async def async_step_sight(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Choose what sight does besides watching."""
        if user_input is not None:
            return self.save(PAGE, user_input)
        now = asdict(Options.of(self.config_entry))
        form = {
            probatio.Required(name, default=now[name]): field
            for name, field in SIGHT_FIELDS.items()
        }
        return self.async_show_form(step_id=PAGE, data_schema=probatio.Schema(form))

    async def async_step_household(self, _user_input: None = None) -> ConfigFlowResult:
        """List who is enrolled, and offer to change that."""
        try:
            client = vision_client(self.hass)
            people, status = await client.people(), await client.status()
        except BrainError, HomeAssistantError:
            return self.async_abort(reason="sight_needs_brain")
        offered = {
            "enrol_upload": True,
            "enrol_camera": self._robot and self._robot.sight.can_track,
            "forget_person": people,
        }
        recognition = status.recognition
        return self.async_show_menu(
            step_id="household",
            menu_options=[step for step, possible in offered.items() if possible],
            description_placeholders={
                "people": "\n".join(map(_list_item, people)) or "—",
                "notice": recognition.problem or recognition.notice or "",
            },
        )

    async def async_step_enrol_upload(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Pass a photo to the brain just as it was uploaded."""
        error: Exception | None = None
        if user_input is not None:
            try:
                photo = await self.hass.async_add_executor_job(
                    _take_upload, self.hass, user_input["photo"]
                )
                await _enrol(self.hass, user_input, photo)
            except (BrainError, HomeAssistantError) as refusal:
                error = refusal
            else:
                return await self._changed()
        return self._enrolment_form("enrol_upload", UPLOAD_FORM, user_input, error)

    async def async_step_enrol_camera(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Take a few photos, of which one good one is enough."""
        error: Exception | None = None
        if user_input is not None and (robot := self._robot):
            errors = [
                await self._enrol_by_camera(robot, user_input)
                for _ in range(CAMERA_PHOTOS)
            ]
            if not all(errors):
                return await self._changed()
            error = errors[-1]
        return self._enrolment_form("enrol_camera", NAME_FORM, user_input, error)

    async def async_step_forget_person(
        self, user_input: dict[str, Any] | None = None
    ) -> ConfigFlowResult:
        """Delete a member's features and baseline."""
        try:
            client = vision_client(self.hass)
            names = [person.name for person in await client.people()]
            if user_input is not None:
                if user_input[CONF_NAME] in names:
                    await client.forget(user_input[CONF_NAME])
                return await self._changed()
        except BrainError, HomeAssistantError:
            return self.async_abort(reason="sight_needs_brain")
        field = selector.SelectSelector(selector.SelectSelectorConfig(options=names))
        return self.async_show_form(
            step_id="forget_person",
            data_schema=probatio.Schema({probatio.Required(CONF_NAME): field}),
        )

    @property
    def _robot(self) -> RobotCoordinator | None:
        entry = self.config_entry
        return entry.runtime_data if entry.state is ConfigEntryState.LOADED else None

    async def _enrol_by_camera(
        self, robot: RobotCoordinator, given: dict[str, Any]
    ) -> Exception | None:
        try:
            robot.sight.lens.check(Cause.USER)
            robot.reflexes.sleep.wake()
            with robot.reflexes.motion.paused():
                await asyncio.sleep(POSE_SECONDS)
                jpeg, _ = await robot.sight.lens.photograph(Cause.USER)
            await _enrol(self.hass, given, jpeg)
        except (BrainError, HomeAssistantError) as error:
            return error
        return None

    async def _changed(self) -> ConfigFlowResult:
        for robot in loaded_robots(self.hass):
            robot.sight.status.refresh()
        return await self.async_step_household()

    def _enrolment_form(
        self,
        step_id: str,
        form: probatio.Schema,
        given: dict[str, Any] | None,
        error: Exception | None,
    ) -> ConfigFlowResult:
        key, other = "enrol_failed", None
        if isinstance(error, VisionRefusedError) and error.code in TRANSLATED_REFUSALS:
            key, other = error.code, error.name
        elif isinstance(error, HomeAssistantError):
            known = error.translation_key in TRANSLATED_FAILURES
            key = error.translation_key if known and error.translation_key else key
        if key == "someone_else":
            form = form.extend(LOOK_ALIKE)
        return self.async_show_form(
            step_id=step_id,
            # An upload is deleted once read, so only the name is offered again.
            data_schema=self.add_suggested_values_to_schema(
                form, given and {CONF_NAME: given[CONF_NAME]}
            ),
            errors={"base": key} if error else {},
            description_placeholders={
                "cause": str(error or ""),
                "other": other or "",
                "megabytes": str(MAX_PHOTO_BYTES >> 20),
            },
        )


async def _enrol(hass: HomeAssistant, given: dict[str, Any], photo: bytes) -> None:
    name, distinct = given[CONF_NAME].strip(), not given.get("look_alike")
    await vision_client(hass).enrol(name, photo, distinct=distinct)


def _list_item(person: Person) -> str:
    """Return a line of Markdown in which the name is only text."""
    name = "".join(
        each if each.isalnum() else f"&#{ord(each)};" for each in person.name
    )
    return f"- {name} ({person.photos})"


def _take_upload(hass: HomeAssistant, file_id: str) -> bytes:
    """Return an upload and delete it. One byte past the limit shows it is too large."""
    try:
        with process_uploaded_file(hass, file_id) as path, path.open("rb") as file:
            return file.read(MAX_PHOTO_BYTES + 1)
    except (OSError, ValueError) as error:
        raise VisionRefusedError("The upload is gone", "not_an_image") from error
