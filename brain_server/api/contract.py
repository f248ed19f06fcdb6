"""The plain HTTP routes that other bodies and bridges use to reach a brain."""

import base64
from dataclasses import dataclass

import probatio
from aiohttp import web
from probatio import All, Length, Optional, Range, Required

from ..chat import Chat
from ..chat.engine import Image
from ..chat.types import Situation
from ..chat.whole_turn import take_turn
from ..config_rules import one_of
from ..errors import RequestError
from ..life import Report
from ..scene import LED_MODES, MODES, Scene
from ..speech.script import ReplyLanguage
from .bodies import NAME, check, read_body, shape

MAX_TEXT_CHARACTERS = 8_000
MAX_FRAME_BODY_BYTES = 4 * 1024 * 1024
# The name under which all clients of these routes report presence.
_CONTRACT = "/events/presence"
# The history of clients that give no name.
_UNNAMED = "/voice-turn"
_HOME_NETWORKS = ("local", "lan", "home", "")
_MEDIA_TYPES = ("image/jpeg", "image/png", "image/webp")


_VOICE_TURN = shape(
    {
        Required("text"): All(str, str.strip, Length(min=1, max=MAX_TEXT_CHARACTERS)),
        Optional("deviceId", default=""): NAME,
        Optional("via", default="local"): NAME,
        Optional("language"): All(str, Length(max=35)),
        Optional("longForm", default=False): bool,
        Optional("shaking", default=False): bool,
        Optional("guest", default=False): bool,
        Optional("speaker"): NAME,
    }
)
_SCENE = shape({"deviceId": NAME, "mode": one_of(MODES), "led": one_of(LED_MODES)})
_PRESENCE = shape(
    {
        Required("present"): bool,
        Required("sinceTs"): probatio.Msg(
            All(probatio.Any(int, float), Range(min=0, max=2**53)),
            "use milliseconds since 1970",
        ),
    }
)
_OBSERVE = shape(
    {
        Required("imageB64"): All(str, Length(min=1)),
        Optional("mediaType", default=_MEDIA_TYPES[0]): one_of(_MEDIA_TYPES),
        Optional("language", default="en"): All(str, Length(max=35)),
        Optional("question", default=""): All(str, Length(max=300)),
    }
)


def contract_routes(chat: Chat, scene: Scene) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""
    routes = _Routes(chat, scene)
    return [
        web.post("/voice-turn", routes.voice_turn),
        web.get("/scene", routes.get_scene),
        web.post("/scene", routes.set_scene),
        web.get("/morning-brief", routes.morning_brief),
        web.post("/events/presence", routes.presence),
        web.post("/events/observe", routes.observe),
    ]


@dataclass(frozen=True)
class _Routes:
    chat: Chat
    scene: Scene

    async def voice_turn(self, request: web.Request) -> web.Response:
        body = await read_body(request, _VOICE_TURN)
        situation = Situation(
            robot=body["deviceId"] or _UNNAMED,
            language=body.get("language") or ReplyLanguage("en").of(body["text"]),
            at_home=body["via"] in _HOME_NETWORKS,
            long_form=body["longForm"],
            shaking=body["shaking"],
            guest=body["guest"],
            people=(body["speaker"],) if body.get("speaker") else (),
        )
        turn = await take_turn(self.chat, self.scene, body["text"], situation)
        extras = {"face": turn.gesture, "sceneChanged": turn.scene_changed}
        return web.json_response(
            {"reply": turn.spoken, "text": turn.text, "mode": turn.channel}
            | {key: value for key, value in extras.items() if value}
        )

    async def get_scene(self, request: web.Request) -> web.Response:
        robot = check(_SCENE, dict(request.query)).get("deviceId")
        return web.json_response((await self.scene.get(robot)).as_json())

    async def set_scene(self, request: web.Request) -> web.Response:
        body = await read_body(request, _SCENE)
        robot = body.pop("deviceId", None)
        if not body:
            raise RequestError('Send "mode", "led" or both')
        modes = await self.scene.set(by="person", robot=robot, **body)
        return web.json_response(modes.as_json())

    async def morning_brief(self, _request: web.Request) -> web.Response:
        return web.json_response(
            {"say": await self.scene.morning_brief(self.chat.clock.now())}
        )

    async def presence(self, request: web.Request) -> web.Response:
        body = await read_body(request, _PRESENCE)
        self.chat.surroundings.set_presence(
            present=body["present"], since=body["sinceTs"] / 1000
        )
        self.chat.life.report(Report(robot=_CONTRACT, seen=body["present"]))
        return web.json_response({"ok": True})

    async def observe(self, request: web.Request) -> web.Response:
        body = await read_body(request, _OBSERVE, MAX_FRAME_BODY_BYTES)
        data = "".join(body["imageB64"].split())  # `base64` wraps its lines.
        try:
            base64.b64decode(data, validate=True)
        except ValueError as error:
            raise RequestError("imageB64: use the picture's bytes in base64") from error
        sentence = await self.chat.observe(
            Image(body["mediaType"], data), body["language"], body["question"]
        )
        if sentence is None:
            return web.json_response({"ok": True, "skipped": "no [[vision]] entry"})
        return web.json_response({"ok": True, "observation": sentence})
