"""Free ports on loopback."""

import secrets
import socket

HOST = "127.0.0.1"

# Below the ports that systems hand to outgoing connections, so that one stays free
# while its server starts. Home Assistant would fall back to every interface.
_PORTS = range(20000, 32768)

_handed_out: set[int] = set()


def free_port(preferred: int | None = None) -> int:
    """Return the preferred port if it is free, or else another."""
    port = preferred or secrets.choice(_PORTS)
    while port in _handed_out or not _is_free(port):
        port = secrets.choice(_PORTS)
    _handed_out.add(port)
    return port


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
