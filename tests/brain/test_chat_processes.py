"""MCP servers and Claude Code: real SDKs, and real processes that stand in for them."""

import asyncio
import json
import logging
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from brain_server.chat.types import Situation

from .chat_stand_ins import Home, ask, calls, eventually, says

MCP_SERVER = str(Path(__file__).with_name("chat_mcp_server.py"))


def program(*arguments):
    return f"[[mcp]]\ncommand = '{sys.executable}'\nargs = {json.dumps(arguments)}\n"


def offered(request):
    return [tool["function"]["name"] for tool in request.body.get("tools", ())]


@pytest.fixture(autouse=True)
def log_connections(caplog):
    caplog.set_level(logging.INFO, "brain_server")


async def test_a_local_server_is_used_and_restarted(bench, caplog, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    add = calls("maths_add", a=2, b=3)
    model = await bench.model(
        add, calls("forbidden"), calls("crash"), says("Oh."), add, says("Five.")
    )
    options = "env = { UNIT = 'cats' }\ntools = ['maths.add', 'crash']"
    chat = await bench.chat(model.entry() + program(MCP_SERVER) + options)
    await eventually(lambda: "offers 2 tools" in caplog.text)
    assert await ask(chat) == "Oh."
    assert offered(model.requests[0]) == ["maths_add", "crash"]
    added, refused, crashed = (request.message for request in model.requests[1:])
    assert added == "5 cats None"
    assert "no such tool" in refused
    assert "no result" in crashed
    await eventually(lambda: caplog.text.count("offers 2 tools") == 2)
    assert await ask(chat) == "Five."
    assert model.requests[-1].message == added


@pytest.fixture
def remote_server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        number, port = listening.fileno(), listening.getsockname()[1]
        command = [sys.executable, MCP_SERVER, str(number)]
        process = subprocess.Popen(command, pass_fds=[number])
    with process:
        yield process, f"http://127.0.0.1:{port}/mcp"
        process.kill()


async def test_a_remote_server_is_used_until_it_goes(remote_server, bench, caplog):
    process, url = remote_server
    add = calls("maths_add", a=2, b=3)
    model = await bench.model(add, says("Five."), add, says("Oh."))
    chat = await bench.chat(f"{model.entry()}[[mcp]]\n{url = }\napi_key = 'key'")
    await eventually(lambda: "offers 3 tools" in caplog.text)
    assert await ask(chat) == "Five."
    assert model.requests[1].message.startswith("5 ")
    process.kill()
    process.wait()
    assert await ask(chat) == "Oh."
    await eventually(lambda: "is not answering" in caplog.text)
    await ask(chat)
    assert offered(model.requests[-1]) == []


async def test_servers_that_hang_or_are_missing_leave_it_talking(bench, caplog):
    model = await bench.model(says("Hi"))
    hung, missing = program("-c", "open(0).read()"), "[[mcp]]\ncommand = './none'"
    chat = await bench.chat(model.entry() + hung + missing)
    await eventually(lambda: "mcp[1] is not answering" in caplog.text)
    assert await ask(chat) == "Hi"


@pytest.fixture
def subscription(tmp_path, monkeypatch):
    pytest.importorskip("claude_agent_sdk")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ambient")
    monkeypatch.setenv("REPORT", str(tmp_path / "report"))
    source = Path(__file__).with_name("chat_claude_cli.py").read_text()
    (command := tmp_path / "claude").write_text(f"#!/usr/bin/env python3\n{source}")
    command.chmod(0o700)
    return f"[[chat]]\nengine = 'subscription'\ncommand = '{command}'\n"


async def test_a_subscription_has_our_tools_and_nothing_of_its_own(bench, subscription):
    chat, home, committed = (
        await bench.chat(subscription),
        Home("Lit."),
        asyncio.Event(),
    )
    await chat.remember(Situation(robot="a"), "Earlier", "Yes")
    committed.set()
    spent = []
    chat.memory.ledger.record = lambda *_, **counts: spent.append(counts)
    assert await ask(chat, home=home, committed=committed) == "Lit."
    assert home.calls == [("TurnOn", {"name": "a"})]
    report = json.loads((bench.folder / "report").read_text())
    assert not report["key"]
    assert spent == [{"input_tokens": 100, "output_tokens": 7, "cached_tokens": 80}]
    assert set(report["arguments"]) >= {
        "--tools=",
        "--setting-sources=",
        "--strict-mcp-config",
        "--no-session-persistence",
    }
    assert [tool["name"] for tool in report["tools"]] == ["TurnOn", "TurnOff"]
    assert report["system"].startswith("You are Stack-chan")
    assert report["user"]["client_composed"]
    assert "Earlier" in report["user"]["message"]["content"]


@pytest.mark.parametrize("fault", ["crash", "exhausted"])
async def test_a_failing_subscription_falls_back(bench, subscription, fault):
    model = await bench.model(says("Hi"))
    assert await ask(await bench.chat(subscription + model.entry()), fault) == "Hi"
