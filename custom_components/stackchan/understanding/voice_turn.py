"""A client for any back end that implements `POST /voice-turn`."""

from dataclasses import dataclass

import aiohttp

from ..brain import BrainError
from ..brain.client import CONNECT_SECONDS
from ..brain.wire import as_brain_errors, authorization, read_answer

TURN_SECONDS = 90
# The contract's name for the home network.
VIA = "local"


@dataclass(frozen=True, slots=True, repr=False)
class VoiceTurnClient:
    """Talks to one back end, over a session that the caller owns."""

    session: aiohttp.ClientSession
    url: str
    token: str

    async def reply(self, text: str, device_id: str) -> str:
        """Return what to say, which may be nothing. Raises BrainError."""
        with as_brain_errors():
            async with self.session.post(
                self.url,
                json={"text": text, "deviceId": device_id, "via": VIA},
                headers=authorization(self.token) if self.token else None,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(TURN_SECONDS, connect=CONNECT_SECONDS),
            ) as response:
                match await read_answer(response):
                    case {"reply": str(reply)}:
                        return reply
        raise BrainError("The answer holds no reply")
