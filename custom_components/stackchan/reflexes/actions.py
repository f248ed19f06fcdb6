"""The actions of the reflexes."""

from datetime import timedelta

from homeassistant.helpers import config_validation as cv

from ..action import EXPIRY, Action, Field, choice, number, text
from ..coordinator import RobotCoordinator
from ..robot import Face
from .jobs import Report

MAX_JOB_CHARACTERS = 200
JOB_EXPIRY = timedelta(minutes=30)


async def _express(
    robot: RobotCoordinator, face: Face, duration: float | None = None
) -> None:
    await robot.async_connected_robot()
    robot.body.express(face, duration)


async def _task_status(
    robot: RobotCoordinator,
    state: Report,
    job: str = "",
    message: str = "",
    expires_in: timedelta = JOB_EXPIRY,
) -> None:
    robot.reflexes.jobs.report(job, state, message, expires_in.total_seconds())


async def _simulate_shaking(robot: RobotCoordinator, duration: float = 20) -> None:
    robot.reflexes.shaking.simulate(duration)


ACTIONS = {
    "express": Action(
        _express, {"face": choice(Face, required=True), "duration": number(1, 600)}
    ),
    "task_status": Action(
        _task_status,
        {
            "state": choice(Report, required=True),
            "job": text(MAX_JOB_CHARACTERS),
            # Of any length, since only its end is read.
            "message": Field(cv.string, "not_text", {}),
            "expires_in": EXPIRY,
        },
    ),
    "simulate_shaking": Action(_simulate_shaking, {"duration": number(1, 600)}),
}
