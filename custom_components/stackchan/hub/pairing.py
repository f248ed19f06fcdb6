"""Robots that have connected, show a code, and wait for someone to type it."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from yarl import URL

from ..robot import DirectRobot, Link, McpRobot, Profile, RobotError
from .addresses import websocket_url
from .tokens import new_secret, same_secret

MAX_ATTEMPTS = 8
MAX_WRONG_CODES = 3
CODE_LIFETIME_SECONDS = 300.0
# A connected factory robot has its microphone open.
FACTORY_DISPLAY_SECONDS = 60.0
CODE_DIGITS = 6


class RobotAwayError(Exception):
    """The robot must be connected to be given its token, and is not."""


@dataclass(frozen=True, slots=True)
class Applicant:
    """Who asks to pair. A MAC proves nothing, so a code belongs to all of this."""

    mac: str
    address: str
    token: str = field(repr=False)
    # Only a token fresh from our OTA reply may become the active one.
    token_is_provisional: bool


@dataclass(eq=False, slots=True)
class Attempt:
    """One applicant's code, which outlives its connection."""

    applicant: Applicant
    origin: URL
    code: str = field(
        default_factory=lambda: f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}",
        repr=False,
    )
    link: Link | None = None
    robot: DirectRobot | None = None
    profile: Profile | None = None
    paired: bool = False
    wrong_codes: int = 0
    timer: asyncio.TimerHandle | None = None


class Pairing:
    """Keeps a bounded number of attempts, so that a flood costs little."""

    def __init__(self, on_gone: Callable[[str], None]) -> None:
        self._on_gone = on_gone
        self._attempts: dict[Applicant, Attempt] = {}

    def is_waiting(self, mac: str | None) -> bool:
        """Whether this robot, or with None any robot, has been shown a code."""
        return any(self._showing(mac))

    def begin(self, applicant: Applicant, link: Link, origin: URL) -> Attempt:
        """Return the applicant's attempt, now tied to this link."""
        if (attempt := self._attempts.get(applicant)) is None:
            if len(self._attempts) >= MAX_ATTEMPTS:
                self._end(self._most_expendable())
            attempt = self._attempts[applicant] = Attempt(applicant, origin)
        if attempt.link is not None:
            attempt.link.close()
        attempt.link, attempt.robot = link, None
        self._set_timer(attempt, None)
        return attempt

    async def show_code(
        self, attempt: Attempt, robot: DirectRobot, *, chime: bool
    ) -> bool:
        """Put the code on the robot's screen, and return whether it can pair."""
        applicant = attempt.applicant
        is_mcp = isinstance(robot, McpRobot)
        if not is_mcp:
            self._set_timer(attempt, FACTORY_DISPLAY_SECONDS, robot.close)
        if not is_mcp and not applicant.token_is_provisional:
            # It takes a new token only at start-up, and its old one may be revoked.
            await robot.show_code("Restart me to pair with Home Assistant", chime=chime)
            return False
        if is_mcp and applicant.token and not applicant.token_is_provisional:
            with suppress(RobotError):  # Paired before, it has an avatar in the way.
                await robot.show_face(None)
        await robot.show_code(f"Home Assistant: {attempt.code}", chime=chime)
        attempt.robot, attempt.profile = robot, robot.profile
        return not robot.closed.is_set()

    def disconnected(self, attempt: Attempt, link: Link) -> None:
        """Keep a code that was shown for a while longer."""
        if (
            attempt.link is not link
            or self._attempts.get(attempt.applicant) is not attempt
        ):
            return
        attempt.link = attempt.robot = None
        if attempt.profile is None:
            self._end(attempt)
        else:
            self._set_timer(attempt, CODE_LIFETIME_SECONDS, lambda: self._end(attempt))

    def find(self, code: str, mac: str | None) -> Attempt | None:
        """Return the attempt that shows a code, or count a wrong guess."""
        candidates = self._showing(mac)
        for attempt in candidates:
            if same_secret(code, attempt.code):
                return attempt
        for attempt in candidates:
            attempt.wrong_codes += 1
            if attempt.wrong_codes >= MAX_WRONG_CODES:
                self._end(attempt)
        return None

    async def complete(self, attempt: Attempt) -> str:
        """Make sure that the robot has a token, and return it."""
        applicant, robot = attempt.applicant, attempt.robot
        token = applicant.token if applicant.token_is_provisional else new_secret()
        if isinstance(robot, McpRobot):
            try:
                url = await robot.connected_url() or websocket_url(attempt.origin)
                # With an address stored, it offers its token to no mDNS responder.
                await robot.set_gateway(url=str(url), token=token)
            except RobotError as error:
                raise RobotAwayError from error
        elif not applicant.token_is_provisional:
            raise RobotAwayError
        if robot is not None:
            robot.discard_recording()  # What it heard while unpaired is no request.
        attempt.paired = True
        self._set_timer(attempt, CODE_LIFETIME_SECONDS, lambda: self._end(attempt))
        return token

    def hand_over(self, mac: str) -> DirectRobot | None:
        """Return the connection that was just paired, and end its rivals."""
        robot = None
        for attempt in sorted(self._attempts.values(), key=lambda each: each.paired):
            if attempt.applicant.mac == mac:
                if attempt.paired:
                    robot, attempt.link = attempt.robot, None
                self._end(attempt)
        return robot

    def end_all(self) -> None:
        """End every attempt."""
        for attempt in list(self._attempts.values()):
            self._end(attempt)

    def _showing(self, mac: str | None) -> list[Attempt]:
        return [
            attempt
            for attempt in self._attempts.values()
            if attempt.profile
            and not attempt.paired
            and mac in {None, attempt.applicant.mac}
        ]

    def _most_expendable(self) -> Attempt:
        """Return the oldest attempt from the address that has made the most."""
        crowd = Counter(applicant.address for applicant in self._attempts)
        return max(
            self._attempts.values(), key=lambda each: crowd[each.applicant.address]
        )

    def _end(self, attempt: Attempt) -> None:
        self._set_timer(attempt, None)
        if self._attempts.get(attempt.applicant) is attempt:
            del self._attempts[attempt.applicant]
        if attempt.link is not None:
            attempt.link.close()
        mac = attempt.applicant.mac
        others = [each for each in self._attempts.values() if each.applicant.mac == mac]
        # Once paired, the flow is finishing and must be left to do so.
        if not any(each.paired for each in (attempt, *others)):
            self._on_gone(mac)

    @staticmethod
    def _set_timer(
        attempt: Attempt,
        seconds: float | None,
        action: Callable[[], None] = lambda: None,
    ) -> None:
        if attempt.timer is not None:
            attempt.timer.cancel()
        if seconds is not None:
            attempt.timer = asyncio.get_running_loop().call_later(seconds, action)
