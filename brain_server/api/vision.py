"""The routes under `/vision`."""

from aiohttp import web

from ..vision import Vision


def vision_routes(_vision: Vision) -> list[web.RouteDef]:
    """Return the routes, for an application that guards them."""
    return []
