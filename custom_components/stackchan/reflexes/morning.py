"""The day's first touch in the morning gets one sentence about the day."""

import logging

from homeassistant.const import Platform
from homeassistant.exceptions import HomeAssistantError
from homeassistant.util import dt as dt_util

from ..voice import Announcement
from .briefing import async_briefing, default_sources
from .reflex import Reflex
from .tuning import is_between

_LOGGER = logging.getLogger(__name__)


class Morning(Reflex[None]):
    """It is no alarm clock: it waits to be touched."""

    def glance(self) -> None:
        """Answer a touch, if it is the one."""
        tuning, policy = self.tuning, self.body.policy
        now = dt_util.now().time()
        if (
            tuning.morning_glance
            and is_between(now, tuning.morning_start, tuning.morning_end)
            and policy.may_act_unprompted
            and not policy.has_guest
            and self.reflexes.day.is_first("morning")
        ):
            self.spawn(self._tell())

    async def async_sentence(self) -> str:
        """Return the sentence. A guest gets only the weather."""
        sources = self.tuning.morning_sources or default_sources(self.hass)
        festive = self.reflexes.festive.data
        if self.body.policy.has_guest:
            sources = [each for each in sources if each.startswith(Platform.WEATHER)]
            festive = None
        language = self.robot.assist.language
        return await async_briefing(self.hass, sources, language, festive)

    async def _tell(self) -> None:
        news = Announcement(message=await self.async_sentence(), unprompted=True)
        try:
            await self.robot.conversation.announce(news)
        except HomeAssistantError as error:
            _LOGGER.warning("The morning's sentence cannot be said: %s", error)
