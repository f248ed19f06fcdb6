"""How to add an optional part to this very installation."""

import json
import shlex
import sys
from importlib import metadata

DISTRIBUTION = "stackchan-ha"


def install_command(extra: str) -> str:
    """Return a command that installs an extra, from where the brain itself came."""
    try:
        installed = metadata.distribution(DISTRIBUTION)
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        source = origin["url"]
    except metadata.PackageNotFoundError, KeyError:
        return f'pip install ".[{extra}]"'
    if commit := origin.get("vcs_info"):
        source = f"{commit['vcs']}+{source}@{commit['commit_id']}"
    wanted = f"{DISTRIBUTION}[{extra}] @ {source}"
    if (installed.read_text("INSTALLER") or "").strip() == "uv":
        return shlex.join(["uv", "pip", "install", "--python", sys.executable, wanted])
    return shlex.join([sys.executable, "-m", "pip", "install", wanted])
