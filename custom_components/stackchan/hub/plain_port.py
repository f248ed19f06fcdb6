"""The robots' routes without TLS, for a Home Assistant that serves only HTTPS."""

from collections.abc import Iterable

from aiohttp import web

SHUTDOWN_SECONDS = 0.5


class PlainPort:
    """A second listener, on the same addresses as Home Assistant's own."""

    def __init__(self, routes: Iterable[web.RouteDef], hosts: list[str] | None) -> None:
        self._routes = list(routes)
        self._hosts = hosts
        self._runner: web.AppRunner | None = None
        self._port: int | None = None

    async def async_listen(self, port: int | None) -> None:
        """Move to a port, or with None, stop. On OSError the old port stays open."""
        if port == self._port:
            return
        runner = None if port is None else await self._start(port)
        if self._runner is not None:
            await self._runner.cleanup()
        self._runner, self._port = runner, port

    async def _start(self, port: int) -> web.AppRunner:
        app = web.Application()
        app.add_routes(self._routes)
        # No access log, because the OTA path holds a secret.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_SECONDS)
        await runner.setup()
        try:
            # The firmware has no IPv6.
            for host in self._hosts or ["0.0.0.0"]:  # noqa: S104 - as Home Assistant does
                if ":" not in host:
                    await web.TCPSite(runner, host, port).start()
        except OSError:
            await runner.cleanup()
            raise
        return runner
