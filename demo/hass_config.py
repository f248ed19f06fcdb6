"""The config folder of a Home Assistant that keeps to loopback."""

import json
import re
import shutil
from pathlib import Path

import ifaddr

from .api import DOMAIN, Json
from .ports import HOST

_HERE = Path(__file__).parent
_INTEGRATION = Path("custom_components", DOMAIN)

# These two make their own entries and go online, unless a disabled entry exists.
_DISABLED_ENTRIES: list[Json] = [
    {
        "entry_id": domain,
        "version": 1,
        "domain": domain,
        "title": "",
        "data": {},
        "source": "system",
        "disabled_by": "user",
    }
    for domain in ("analytics", "marketplace")
]


def write_config(folder: Path, port: int) -> None:
    """Bring the folder up to date, keeping an earlier run's state and edits."""
    shutil.rmtree(folder / _INTEGRATION, ignore_errors=True)
    shutil.copytree(
        _HERE.parent / _INTEGRATION,
        folder / _INTEGRATION,
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    loopback = [
        adapter.nice_name
        for adapter in ifaddr.get_adapters()
        if any(address.ip == HOST for address in adapter.ips)
    ]
    # `http:` in YAML would be a five-minute trial, reverting to every interface.
    always = _store("http", {"server_host": [HOST], "server_port": port})
    always |= _store("core.network", {"configured_adapters": loopback})
    once = {
        "configuration.yaml": (_HERE / "configuration.yaml").read_text(),
        "automations.yaml": "[]\n",
        "scenes.yaml": "[]\n",
        "scripts.yaml": "{}\n",
        **_store("core.config_entries", {"entries": _DISABLED_ENTRIES}),
        # The `core_config` step would add weather and radio services.
        **_store(
            "onboarding", {"done": ["core_config", "analytics", "integration"]}, 4
        ),
    }
    (folder / ".storage").mkdir(exist_ok=True)
    for name, text in (always | once).items():
        if name in always or not (folder / name).exists():
            (folder / name).write_text(text)


def local_time_zone() -> str:
    """Return this computer's time zone by name."""
    name = re.search(r"/zoneinfo[^/]*/(.+)", str(Path("/etc/localtime").resolve()))
    return name[1] if name else "UTC"


def _store(key: str, data: Json, version: int = 1) -> dict[str, str]:
    return {
        f".storage/{key}": json.dumps({"version": version, "key": key, "data": data})
    }
