"""Get words across: aloud where the mode allows it, and otherwise in mime."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from homeassistant.components import tts
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..body import Activity, Body, Gesture, Sound, SoundError
from ..body.speaker import PauseHandler
from ..robot import Robot
from ..signals import Said
from .backends import Backends
from .media import media_audio, speech_audio
from .outbox import Announcement


class Delivery:
    """Pairs the speaker with captions and gestures."""

    def __init__(
        self,
        hass: HomeAssistant,
        body: Body,
        backends: Backends,
        on_said: Callable[[Said], None],
    ) -> None:
        self._hass = hass
        self._body = body
        self._backends = backends
        self._on_said = on_said

    async def announce(
        self, robot: Robot, announcement: Announcement, on_start: Callable[[], None]
    ) -> bool:
        """Make an announcement, and return whether it was heard to its end."""
        if self._body.policy.may_sound:
            with ExitStack() as cleanup:
                sounds = await self._prepare(announcement, cleanup)
                if await self.speak(
                    robot,
                    sounds,
                    lambda: announcement.message,
                    quiet=announcement.quiet,
                    on_start=on_start,
                ):
                    return True
        else:
            await self._body.finish_performing()  # The last caption may be unread.
        self.mime(robot, announcement.message, Gesture.NOD)
        return False

    async def speak(  # noqa: PLR0913 - all but three are options
        self,
        robot: Robot,
        sounds: list[Sound],
        text: Callable[[], str],
        *,
        quiet: bool = False,
        on_start: Callable[[], None] = lambda: None,
        on_pause: PauseHandler | None = None,
    ) -> bool:
        """Play sounds with a caption. Return False if the mode stopped them."""
        began = False

        def begin() -> None:
            nonlocal began
            began = True
            on_start()
            self._body.show_text(text())
            self._body.set_activity(Activity.SPEAKING)

        # An interrupted speech was still a speech.
        heard = True
        try:
            heard = await self._body.speaker.play(
                robot, *sounds, quiet=quiet, on_start=begin, on_pause=on_pause
            )
        except SoundError:
            heard = False
            raise
        finally:
            if began:
                self._body.clear_text()
                self._body.set_activity(None)
            if began and heard and text().strip():
                self._on_said(Said(text().strip(), aloud=True))
        return heard

    async def say(
        self, robot: Robot, text: str, gesture: Gesture, *, quiet: bool = False
    ) -> None:
        """Speak a text, or mime it if that is forbidden or fails."""
        if self._body.policy.may_sound:
            with (
                suppress(HomeAssistantError, SoundError),
                closing(self._backends.current.synthesize(text)) as sound,
            ):
                if await self.speak(robot, [sound], lambda: text, quiet=quiet):
                    return
        self.mime(robot, text, gesture)

    def mime(self, robot: Robot, text: str, gesture: Gesture) -> None:
        """Say something without a sound."""
        self._body.gesture(gesture)
        if text := text.strip():
            self._body.show_text(text, lift_avatar=robot.avatar_hides_captions)
            self._on_said(Said(text, aloud=False))

    async def _prepare(
        self, announcement: Announcement, cleanup: ExitStack
    ) -> list[Sound]:
        """Start every part at once, so that no gap opens between them."""

        def media(media_id: str) -> Sound:
            return cleanup.enter_context(
                closing(Sound(media_audio(self._hass, media_id)))
            )

        chime = media(announcement.chime_id) if announcement.chime_id else None
        if announcement.media_id:
            main = media(announcement.media_id)
        else:
            begun = tts.async_get_stream(self._hass, announcement.tts_token or "")
            speech = (
                Sound(speech_audio(begun))
                if begun
                else self._backends.current.synthesize(announcement.message)
            )
            main = cleanup.enter_context(closing(speech))
        await main.ready()
        with suppress(SoundError):  # The message matters more than its chime.
            if chime is not None and await chime.ready():
                return [chime, main]
        return [main]
