"""The page's routes, all under one unguessable path."""

from collections.abc import Awaitable
from pathlib import Path

from aiohttp import web

from ..hardware.scene import Person
from ..robot import VirtualRobot
from .live import LivePage, describe
from .visitor import Brain, Visitor, VisitorError

STATIC = Path(__file__).parent / "static"
MAX_TEXT_CHARACTERS = 300
MAX_BODY_BYTES = 4096
PAT_MS = range(1, 60_001)
SHAKE_SECONDS = range(1, 3601)
BEARINGS = range(-180, 181)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'",
    # The path is the secret.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    robot: VirtualRobot, brain: Brain | None, secret: str
) -> web.Application:
    """Return an application that serves the page at `/<secret>/`."""
    routes, root = _Routes(robot, Visitor(robot, brain)), f"/{secret}"
    app = web.Application(client_max_size=MAX_BODY_BYTES)
    app.add_routes(
        [
            web.get(f"{root}/", routes.page),
            web.get(f"{root}/state", routes.state),
            web.get(f"{root}/live", routes.live),
            web.get(f"{root}/avatar", routes.avatar),
            web.get(f"{root}/preview", routes.preview),
            web.get(f"{root}/view", routes.view),
            web.post(f"{root}/do", routes.act),
            web.static(f"{root}/static", STATIC),
        ]
    )
    app.on_response_prepare.append(_add_headers)
    return app


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


class _Routes:
    def __init__(self, robot: VirtualRobot, visitor: Visitor) -> None:
        self._robot = robot
        self._visitor = visitor

    async def page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def state(self, _: web.Request) -> web.Response:
        return web.json_response(describe(self._robot, self._visitor))

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        page = LivePage(self._robot, self._visitor)
        await page.serve(request)
        return page.socket

    async def avatar(self, _: web.Request) -> web.Response:
        if not (loaded := self._robot.avatar_set):
            raise web.HTTPNotFound
        return web.Response(body=loaded.data)

    async def preview(self, _: web.Request) -> web.Response:
        if not (picture := self._robot.core.screen.preview):
            raise web.HTTPNotFound
        return web.Response(body=picture, content_type="image/jpeg")

    async def view(self, _: web.Request) -> web.Response:
        robot = self._robot
        picture = robot.camera_jpeg or robot.scene.photograph(robot.yaw, robot.pitch)
        return web.Response(body=picture, content_type="image/jpeg")

    async def act(self, request: web.Request) -> web.Response:
        try:
            command = await request.json()
        except ValueError as error:
            raise web.HTTPBadRequest(text="The request is not JSON.") from error
        try:
            if pending := self._start(command):
                await pending
        except VisitorError as error:
            raise web.HTTPConflict(text=str(error)) from error
        return web.Response(status=204)

    def _start(self, command: object) -> Awaitable[None] | None:
        match command:
            case {"action": "tap"}:
                self._robot.tap_screen()
            case {"action": "wake"}:
                self._robot.say_wake_word()
            case {"action": "pat", "duration_ms": int(ms)} if ms in PAT_MS:
                self._robot.end_pat(ms)
            case {"action": "shake", "seconds": int(span)} if span in SHAKE_SECONDS:
                self._robot.shake(span)
            case {"action": "sit", "bearing": int(bearing)} if bearing in BEARINGS:
                self._robot.scene.people = [Person(bearing=bearing)]
            case {"action": "leave"}:
                self._robot.scene.people = []
            case {"action": "listen"}:
                return self._visitor.get_attention()
            case {"action": "say", "text": str(text)}:
                if not 0 < len(text.strip()) <= MAX_TEXT_CHARACTERS:
                    limit = f"Type 1 to {MAX_TEXT_CHARACTERS} characters."
                    raise web.HTTPBadRequest(text=limit)
                return self._visitor.say(text.strip())
            case _:
                raise web.HTTPBadRequest(text="Unknown action, or bad arguments.")
        return None
