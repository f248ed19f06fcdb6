"""A language model's server that lists its models and checks its key."""

from aiohttp import web

from tests.brain.chat_stand_ins import Model, claude_says, says

KEY = "sk-secret-0123456789"


class Vendor(Model):
    """`plain` refuses tools, `missing` is not there, and others say their own name."""

    def __init__(self, key=None, listed=("small", "big")):
        super().__init__([])
        self.key, self.listed, self.keys_seen = key, listed, []
        self.server.app.router.add_get("/v1/models", self._list)

    @property
    def url(self):
        return str(self.server.make_url("/v1"))

    def _check_key(self, request):
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        given = bearer or request.headers.get("X-Api-Key")
        self.keys_seen.append(given)
        if self.key and given != self.key:
            raise web.HTTPUnauthorized(text=f"Incorrect key: {given}")

    async def _list(self, request):
        self._check_key(request)
        if self.listed is None:
            raise web.HTTPNotFound
        return web.json_response({"data": [{"id": name} for name in self.listed]})

    async def _answer(self, request):
        self._check_key(request)
        body = await request.json()
        if body["model"] == "missing":
            raise web.HTTPNotFound(text=f"No model missing for {self.key}")
        speak = claude_says if request.path.endswith("/messages") else says
        refuses = body["model"] == "plain" and "tools" in body
        self.scripts = [[400] if refuses else speak(f"I am {body['model']}.")]
        return await super()._answer(request)
