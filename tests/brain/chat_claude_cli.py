"""Claude Code's side of the Agent SDK's protocol. It says how it was started."""

import json
import os
import sys
from pathlib import Path


def send(kind, **fields):
    sys.stdout.write(
        json.dumps({"type": kind, "uuid": "u", "session_id": "s"} | fields) + "\n"
    )
    sys.stdout.flush()


def receive():
    return json.loads(sys.stdin.readline())


def mcp(method, **fields):
    message = {"jsonrpc": "2.0", "method": method} | fields
    request = {"subtype": "mcp_message", "server_name": "robot", "message": message}
    send("control_request", request_id=method, request=request)
    return receive()["response"]["response"]["mcp_response"]["result"]


if "-v" in sys.argv:
    sys.exit()
request_id = receive()["request_id"]
send("control_response", response={"subtype": "success", "request_id": request_id})
user = receive()
if "crash" in user["message"]["content"]:
    sys.exit(1)
if not (failed := "exhausted" in user["message"]["content"]):
    client = {"name": "stand-in", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    mcp("initialize", id=1, params=hello)
    mcp("notifications/initialized")
    [system] = (
        a.split("=")[1] for a in sys.argv if a.startswith("--system-prompt-file")
    )
    report = {
        "arguments": sys.argv,
        "key": os.environ.get("ANTHROPIC_API_KEY"),
        "system": Path(system).read_text("utf-8"),
        "user": user,
        "tools": mcp("tools/list", id=2)["tools"],
    }
    Path(os.environ["REPORT"]).write_text(json.dumps(report))
    result = mcp(
        "tools/call", id=3, params={"name": "TurnOn", "arguments": {"name": "a"}}
    )
    delta = {"type": "text_delta", "text": result["content"][0]["text"]}
    send("stream_event", event={"type": "content_block_delta", "delta": delta})
times = {"duration_ms": 1, "duration_api_ms": 1, "num_turns": 1}
usage = {"input_tokens": 20, "cache_read_input_tokens": 80, "output_tokens": 7}
send("result", subtype="success", is_error=failed, usage=usage, **times)
sys.stdin.read()
