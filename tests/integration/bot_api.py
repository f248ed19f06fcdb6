"""A stand-in for Telegram's Bot API, with its long polling and its length limit."""

import asyncio
import time
from contextlib import suppress

from aiohttp import web

BOT = {"id": 42, "is_bot": True, "first_name": "Robot", "username": "robot_bot"}
MAX_UTF16_UNITS = 4096


class BotApi:
    def __init__(self):
        self.app = web.Application()
        self.app.router.add_post("/bot{token}/{method}", self._handle)
        self.sent = []
        self._updates = []
        self._news = asyncio.Event()

    def write(self, chat_id, text, *, user_id=None, age_seconds=0):
        """Send the bot a message, and return its id."""
        number = len(self._updates) + 1
        user = {"id": user_id or chat_id, "is_bot": False, "first_name": "User"}
        message = _message(number, chat_id, text, age_seconds) | {"from": user}
        if text.startswith("/"):
            command = {"offset": 0, "length": len(text.split()[0])}
            message["entities"] = [command | {"type": "bot_command"}]
        self._updates.append({"update_id": number, "message": message})
        self._news.set()
        return number

    async def _handle(self, request):
        fields = dict(await request.post())
        match request.match_info["method"]:
            case "getMe":
                result = BOT
            case "deleteWebhook":
                result = True
            case "getUpdates":
                result = await self._poll(fields)
            case "sendMessage" if _fits(fields["text"]):
                self.sent.append(fields)
                result = _message(
                    len(self.sent), int(fields["chat_id"]), fields["text"]
                )
            case _:
                refusal = {"ok": False, "error_code": 400, "description": "Bad Request"}
                return web.json_response(refusal, status=400)
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, fields):
        first = max(int(fields.get("offset", 0)) - 1, 0)
        if not self._updates[first:]:
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    self._news.wait(), min(1, int(fields["timeout"]))
                )
        return self._updates[first:]


def _fits(text):
    return 0 < len(text.encode("utf-16-le")) // 2 <= MAX_UTF16_UNITS


def _message(number, chat_id, text, age_seconds=0):
    return {
        "message_id": number,
        "date": int(time.time()) - age_seconds,
        "chat": {"id": chat_id, "type": "private" if chat_id > 0 else "group"},
        "text": text,
    }
