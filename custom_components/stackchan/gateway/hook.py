"""The route to which a gateway posts each recording."""

import asyncio
from functools import partial
from http import HTTPStatus

from aiohttp import web
from homeassistant.core import HomeAssistant, callback

from ..coordinator import loaded_robots
from ..hub.tokens import same_secret
from ..robot.gateway import GatewayRobot
from ..robot.gateway.clips import MAX_CLIP_BYTES, read_clip
from ..robot.transfers import bearer_token
from .settings import GatewaySettings

CLIP_PATH = "/api/stackchan/clip"
CONNECTION_HEADER = "X-StackChan-Session"
UPLOAD_SECONDS = 10.0


@callback
def async_setup_hook(hass: HomeAssistant) -> None:
    """Open the route. Refusals are returned, as raising them would bring a ban."""
    hass.http.app.router.add_post(CLIP_PATH, partial(_receive_clip, hass))


async def _receive_clip(hass: HomeAssistant, request: web.Request) -> web.Response:
    if (robot := _sender(hass, request)) is None:
        return web.Response(status=HTTPStatus.UNAUTHORIZED)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            ogg = await request.clone(client_max_size=MAX_CLIP_BYTES).read()
        robot.hear(await hass.async_add_executor_job(read_clip, ogg))
    except ValueError, TimeoutError, ConnectionError:
        return web.Response(status=HTTPStatus.BAD_REQUEST)
    return web.Response(status=HTTPStatus.NO_CONTENT)


def _sender(hass: HomeAssistant, request: web.Request) -> GatewayRobot | None:
    """Find the robot by its connection's random id, and its gateway's token."""
    connection_id = request.headers.get(CONNECTION_HEADER, "")
    for coordinator in loaded_robots(hass):
        robot, settings = (
            coordinator.robot,
            GatewaySettings.of(coordinator.config_entry),
        )
        if (
            settings is not None
            and isinstance(robot, GatewayRobot)
            and same_secret(connection_id, robot.connection_id)
            and same_secret(bearer_token(request), settings.token)
        ):
            return robot
    return None
