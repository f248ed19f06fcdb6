"""The voice back end that streams turns to the brain."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, aclosing, asynccontextmanager
from typing import TYPE_CHECKING

from homeassistant.components.assist_pipeline.select import get_vad_sensitivity
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr

from ..body import SceneMode, Sound, SoundError, WavStream
from ..brain import BrainError, TurnRequest
from ..brain_coordinator import BrainCoordinator
from ..const import DOMAIN
from ..vocabulary import async_get_vocabulary
from .backend import Request
from .brain_run import BrainRun
from .discretion import watching_for_guests
from .turn import Stage, Turn

if TYPE_CHECKING:
    from ..coordinator import RobotCoordinator

CANCEL_SECONDS = 2.0


class BrainBackend:
    """Hears, thinks and speaks on one brain, in the assistant's language."""

    hears_late_speech = True

    def __init__(self, robot: RobotCoordinator, brain: BrainCoordinator) -> None:
        self._robot = robot
        self._brain = brain

    def check_voice(self) -> None:
        """Do nothing: a brain always has a voice."""

    def synthesize(self, text: str) -> Sound:
        """Start turning text into speech."""
        return Sound(self._speech(text))

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[Turn]:
        """Stream a request to the brain, and cancel whatever is left on leaving."""
        turn = Turn()
        turn.quiet = turn.must_be_read = request.long_form
        # The reply plays on after the brain is done, and a guest may come then too.
        whole_turn = ExitStack()
        task = asyncio.create_task(self._run(turn, request, whole_turn))
        try:
            yield turn
        finally:
            whole_turn.close()
            if turn.sound is not None:
                turn.sound.close()
            task.cancel()
            await asyncio.wait([task], timeout=CANCEL_SECONDS)

    async def _run(self, turn: Turn, request: Request, whole_turn: ExitStack) -> None:
        try:
            async with self._brain.link.turn(await self._describe(request)) as remote:
                run = BrainRun(self._robot, turn, remote, request)
                whole_turn.enter_context(
                    watching_for_guests(self._robot, run.note_guest)
                )
                await run.follow()
        except* BrainError as errors:
            turn.fail(f"the brain: {errors.exceptions[0]}")
        except* Exception as errors:  # noqa: BLE001 - the person must be told something
            turn.fail(type(errors.exceptions[0]).__name__)
        turn.advance(Stage.DONE)

    async def _describe(self, request: Request) -> TurnRequest:
        robot, hass = self._robot, self._robot.hass
        policy, language = robot.body.policy, robot.assist.language
        instructions, tools = await robot.understanding.offer(language)
        device = dr.async_get(hass).async_get(robot.device_id)
        area = ar.async_get(hass).async_get_area((device and device.area_id) or "")
        places = (
            area.name if area else None,
            hass.config.location_name,
            hass.config.country,
        )
        return TurnRequest(
            robot=robot.mac,
            language=language,
            text=request.text,
            aloud=request.aloud,
            patience=get_vad_sensitivity(hass, DOMAIN, robot.mac).value,
            long_form=request.long_form,
            mode=policy.scene_mode or SceneMode.OFF,
            led_mode=policy.led_mode,
            at_home=policy.at_home,
            child_safe=robot.life.data.child_safe,
            guest=policy.has_guest,
            people=robot.sight.names,
            shaking=robot.reflexes.shaking.data,
            time_zone=hass.config.time_zone,
            place=", ".join(filter(None, places)),
            instructions=instructions,
            tools=tools,
            vocabulary=tuple(async_get_vocabulary(hass)),
        )

    async def _speech(self, text: str) -> WavStream:
        async def whole() -> AsyncIterator[str]:
            yield text

        audio = self._brain.client.synthesize(
            whole(), self._robot.assist.language, None
        )
        try:
            async with aclosing(audio):
                async for chunk in audio:
                    yield chunk
        except BrainError as error:
            raise SoundError(str(error)) from error
