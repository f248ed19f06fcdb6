"""The chat's part of the config file, and the persona."""

import re

import pytest

from brain_server.errors import StartupError

from .process import ROOT

OLLAMA = '[[chat]]\nurl = "http://127.0.0.1:11434/v1"\nmodel = "qwen3:8b"\n'


def test_the_manuals_examples_are_valid(bench, monkeypatch):
    pytest.importorskip("claude_agent_sdk")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key")
    (bench.folder / "pirate.md").write_text("Arr.")
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/chat.md").read_text())
    assert len(examples) > 1
    for example in examples:
        bench.build(example)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[chat]]\nmodel = 'm'", 'chat[0].engine: missing; write engine = "openai"'),
        ("[[chat]]\nurl = 'http://a/v1'", "chat[0].model: missing; write, for"),
        (OLLAMA.replace("http://", ""), "chat[0].url: use the address"),
        (OLLAMA.replace("11434", "114340"), "chat[0].url: correct the host or port"),
        (OLLAMA.replace("v1", "v1/chat/completions"), "url: leave out the route"),
        (f"{OLLAMA}api_key_env = 'NO_SUCH'", "chat[0].api_key_env: that environment"),
        (f"{OLLAMA}timeout = 0", "chat[0].timeout: use a number of seconds"),
        (f"{OLLAMA}tools = 'no'", "chat[0].tools: use true or false"),
        (
            f"{OLLAMA}extra = {{ at = 2027-01-01 }}",
            "chat[0].extra: use a table of JSON",
        ),
        (f"{OLLAMA}temperature = 1", "chat[0].temperature: no such key; the keys of"),
        ("[[chat]]\nengine = 'anthropic'\nmodel = 'm'", "chat[0].api_key: missing"),
        ("[[vision]]\nengine = 'subscription'", "vision[0].engine: no such engine"),
        ("[chat]", "chat: start each entry with [[chat]]"),
        ("[[mcp]]", "mcp[0].command: missing; give a command to run, or a url"),
        ("[[mcp]]\ncommand = 'a'\nargs = 'b'", "mcp[0].args: use a list"),
        ("[[mcp]]\ncommand = 'a'\nurl = 'http://a'", "mcp[0].command: no such key"),
        ("[[memory]]", "memory[0].engine: missing"),
        ("context_tokens = 100", "context_tokens: use a whole number from 4096"),
        ("child_safe = 'yes'", "child_safe: use true or false"),
        ("time_zone = 'Mars'", "time_zone: use a zone's name"),
        ("persona = 'none.md'", "persona: Cannot read"),
        ("persona = 'wide.txt'", "save it as UTF-8"),
        ("persona = 'long.txt'", "persona: shorten"),
        ('persona = "You are\\u0000 a cat"', "persona: use a file's name"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_fix(bench, text, message):
    (bench.folder / "wide.txt").write_text("Arr.", "utf-16")
    (bench.folder / "long.txt").write_text("Arr." * 20_000)
    with pytest.raises(StartupError, match=re.escape(message)):
        bench.build(text)
