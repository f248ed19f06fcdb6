#!/usr/bin/env python3
"""A Claude Code hook that shows each of its sessions as a job on Stack-chan.

It needs STACKCHAN_HA_URL, STACKCHAN_HA_TOKEN and STACKCHAN_ENTITY, which is any entity
of the robot. `settings.json` beside it says when it runs.
"""

import json
import os
import sys
import urllib.request

STATES = {
    "UserPromptSubmit": "working",
    "PostToolUse": "working",
    "PostToolUseFailure": "error",
    "PermissionRequest": "waiting",
    "Stop": "done",
    "SessionEnd": "cancelled",
}
# The robot reads no more than this, so no more leaves the machine.
TAIL_CHARACTERS = 300


def main() -> None:
    """Report the event that arrives on standard input."""
    event = json.load(sys.stdin.buffer)
    data = {
        "entity_id": os.environ["STACKCHAN_ENTITY"],
        "job": event["session_id"],
        "state": STATES[event["hook_event_name"]],
        "message": (event.get("last_assistant_message") or "")[-TAIL_CHARACTERS:],
    }
    home = os.environ["STACKCHAN_HA_URL"].rstrip("/")
    request = urllib.request.Request(  # noqa: S310 - the user's own address
        f"{home}/api/services/stackchan/task_status",
        json.dumps(data).encode(),
        {
            "Authorization": f"Bearer {os.environ['STACKCHAN_HA_TOKEN']}",
            "Content-Type": "application/json",
        },
    )
    urllib.request.urlopen(request, timeout=2).close()  # noqa: S310 - likewise


if __name__ == "__main__":
    try:
        main()
    except (OSError, KeyError) as error:
        # The exit code stays 0: a robot that is off must not disturb the work.
        sys.stderr.write(f"Stack-chan was not told: {error!r}\n")
