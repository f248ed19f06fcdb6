"""Find out what has connected."""

from yarl import URL

from .direct import DirectRobot
from .factory_firmware import FactoryRobot
from .link import Link
from .mcp_firmware import McpRobot

MCP_FIRMWARE_NAME = "stackchan"
MAX_VERSION_LENGTH = 32


async def identify(link: Link, origin: URL) -> DirectRobot:
    """Greet a robot and ask what it can do. `origin` is where it reaches our routes."""
    await link.greet()
    name, version = await link.mcp.initialize({})
    tools = await link.mcp.list_tools()
    kind = McpRobot if name == MCP_FIRMWARE_NAME else FactoryRobot
    return kind(link, version[:MAX_VERSION_LENGTH], tools, origin)
