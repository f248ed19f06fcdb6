"""The inner life as it runs: told what happens, and asked how it is."""

import asyncio
import logging
import time
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

from ..clock import Clock
from ..memory import Memory
from . import vitals
from .bond import MANNERS, Bond
from .outreach import Outreach
from .phrases import DOING, FEELINGS, say
from .routine_files import RoutineFolder
from .routines import Activity, Agenda, Text, in_language
from .vitals import TEMPERS, Conditions, Mood, Vitals

_LOGGER = logging.getLogger(__name__)

RELOAD_SECONDS = 2
SAVE_SECONDS = 600
# Home Assistant reports every minute.
REPORT_SECONDS = 180
MAX_ROBOTS = 100
# A routine waits this long after a talk or a pat.
INTERRUPTION_SECONDS = 120
NEWS_SECONDS = 6 * 3600
_MINUTE = timedelta(minutes=1)
_MAX_REPLAY = timedelta(hours=12)
_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """How one robot is, and what has happened to it since its last report."""

    robot: str
    battery: int | None = None
    charging: bool | None = None
    asleep: bool = False
    guest: bool = False
    # By the camera, and by Home Assistant's people. None is not known.
    seen: bool | None = None
    home: bool | None = None
    pats: int = 0
    talked: bool = False
    shaken: bool = False

    @property
    def around(self) -> bool | None:
        """Whether anybody is there, by the best evidence."""
        return self.home if self.seen is None else self.seen


@dataclass
class _State:
    at: float
    vitals: Vitals = field(default_factory=Vitals)
    mood: Mood = Mood.CALM
    bond: Bond = field(default_factory=Bond)
    agenda: Agenda = field(default_factory=Agenda)
    outreach: Outreach = field(default_factory=Outreach)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        return cls(
            float(stored["at"]),
            Vitals(**stored["vitals"]),
            Mood(stored["mood"]),
            Bond(**stored["bond"]),
            Agenda(**stored["agenda"]),
            Outreach(**stored["outreach"]),
        )


class Life:
    """Use it in `async with`, inside the memory's. All robots share it."""

    def __init__(self, memory: Memory, clock: Clock, data_dir: Path) -> None:
        self._memory, self._clock = memory, clock
        self._folder = RoutineFolder(data_dir / "routines")
        self._state = _State(clock.now().timestamp())
        self._reports: dict[str, tuple[Report, float]] = {}
        self._news: tuple[Text, float] = ({}, 0)
        self._may_store = True
        self._save_at = 0.0

    async def __aenter__(self) -> Self:
        match self._memory.state.get("life"):
            case (1, stored):
                self._state = _State.from_dict(stored)
            case (_, _):
                self._may_store = False
                _LOGGER.warning(
                    "The stored mood and bond are from a newer version, and are left "
                    "as they are. Upgrade the brain to go on with them."
                )
        await asyncio.to_thread(self._folder.furnish)
        await asyncio.to_thread(self._folder.reload)
        self._task = asyncio.create_task(self._live())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        await self.save()

    @property
    def outreach(self) -> Outreach:
        """The household's one quota and back-off."""
        return self._state.outreach

    def last_report(self, robot: str) -> Report | None:
        """Return a robot's report, unless it is stale."""
        return next((each for each in self._fresh() if each.robot == robot), None)

    def report(self, report: Report) -> None:
        """Take a robot's report. What happens with a guest there leaves no trace."""
        now, state = self._catch_up(), self._state
        self._reports.pop(report.robot, None)
        self._reports[report.robot] = report, now.timestamp()
        if len(self._reports) > MAX_ROBOTS:
            del self._reports[next(iter(self._reports))]
        if report.guest:
            return
        if known := {each.around for each in self._fresh()} - {None}:
            state.outreach.presence(now, around=any(known))
        if report.shaken:
            self._feel(vitals.SHAKE)
        for _ in range(report.pats):
            self._feel(vitals.PAT)
            state.bond.grow(now.date(), talk=False)
        if report.pats or report.talked:
            state.outreach.contact(now)

    def talked(self) -> None:
        """Count a finished turn with the household."""
        now = self._catch_up()
        self._feel(vitals.TALK)
        self._state.bond.grow(now.date(), talk=True)
        self._state.outreach.contact(now)

    def notes(self, language: str, *, guest: bool) -> list[str]:
        """Return what colours a reply. A guest meets the mood, and nothing else."""
        now, state = self._catch_up(), self._state
        notes = [f"You feel {TEMPERS[state.mood].tone}."]
        if guest:
            return notes
        notes.append(MANNERS[state.bond.stage])
        if activity := self._activity(now):
            notes.append(f"You were {in_language(activity.step.doing, language)}.")
        if news := self._news_in(language, now):
            notes.append(f"If asked about your day: {news}")
        today = now.date().isoformat()
        if reached := [
            name for name, day in state.bond.milestones.items() if day == today
        ]:
            notes.append(
                f"Today's milestone together: {reached[-1].replace('_', ' ')}."
            )
        return notes

    def how_it_is(self, language: str, *, guest: bool) -> str:
        """Return an answer to "how are you?" that needs no model."""
        now = self._catch_up()
        sentences = [say(FEELINGS[self._state.mood], language)]
        if not guest:
            if activity := self._activity(now):
                doing = in_language(activity.step.doing, language)
                sentences.append(say(DOING, language, doing))
            sentences.append(self._news_in(language, now))
        return (" " if sentences[0].isascii() else "").join(sentences).strip()

    def show(self) -> dict[str, Any]:
        """Return all that a user may see, which has no score."""
        activity, state = self._activity(self._catch_up()), self._state
        temper = TEMPERS[state.mood]
        return {
            "mood": state.mood,
            "face": temper.face,
            "liveliness": temper.liveliness,
            "vitals": {key: round(v, 2) for key, v in asdict(state.vitals).items()},
            "bond": state.bond.stage,
            "milestones": dict(state.bond.milestones),
            "routine": activity and activity.routine,
            "doing": activity and dict(activity.step.doing),
            "problems": self._folder.problems,
        }

    async def save(self) -> None:
        """Put the state on disk."""
        self._save_at = time.monotonic() + SAVE_SECONDS
        names = {routine.name for routine in self._folder.routines}
        progress = self._state.agenda.progress
        for name in progress.keys() - names:
            del progress[name]
        if self._may_store:
            await self._memory.state.put("life", _VERSION, asdict(self._state))

    async def _live(self) -> None:
        while True:
            self._catch_up()
            if time.monotonic() >= self._save_at:
                await self.save()
            await asyncio.sleep(RELOAD_SECONDS)
            await asyncio.to_thread(self._folder.reload)

    def _feel(self, effects: dict[str, float]) -> None:
        state = self._state
        state.vitals = state.vitals.feeling(effects)
        state.mood = state.vitals.mood(state.mood)
        self._save_at = 0

    def _catch_up(self) -> datetime:
        """Live through the whole minutes since the last call, and return the time."""
        now, state = self._clock.now(), self._state
        state.at = min(state.at, now.timestamp())
        if (skipped := now.timestamp() - state.at - _MAX_REPLAY.total_seconds()) > 0:
            state.vitals = state.vitals.after(skipped, Conditions(now.hour))
            state.at += skipped
        while state.at + _MINUTE.total_seconds() <= now.timestamp():
            self._live_a_minute(datetime.fromtimestamp(state.at, now.tzinfo))
            state.at += _MINUTE.total_seconds()
        return now

    def _live_a_minute(self, now: datetime) -> None:
        state, reports = self._state, self._fresh()
        charges = [
            each.battery / 100
            for each in reports
            if each.battery is not None and not each.charging
        ]
        conditions = Conditions(
            now.hour,
            charge=min(charges, default=1),
            asleep=bool(reports) and all(each.asleep for each in reports),
            alone=not any(each.around for each in reports),
        )
        state.vitals = state.vitals.after(_MINUTE.total_seconds(), conditions)
        since_contact = now.timestamp() - state.outreach.last_contact
        interrupted = conditions.asleep or abs(since_contact) < INTERRUPTION_SECONDS
        if not interrupted and (activity := self._activity(now)):
            step = activity.step
            state.agenda.work_on(activity)
            state.vitals = state.vitals.feeling(step.effects, 1 / step.minutes)
            if activity.is_last_minute and step.tell:
                self._news = step.tell, now.timestamp()
        state.mood = state.vitals.mood(state.mood)

    def _activity(self, now: datetime) -> Activity | None:
        return self._state.agenda.current(self._folder.routines, now)

    def _news_in(self, language: str, now: datetime) -> str:
        text, at = self._news
        return (
            in_language(text, language) if now.timestamp() - at < NEWS_SECONDS else ""
        )

    def _fresh(self) -> list[Report]:
        oldest = self._clock.now().timestamp() - REPORT_SECONDS
        return [report for report, at in self._reports.values() if at >= oldest]
