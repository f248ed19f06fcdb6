"""Real turns through llama.cpp, whose server STACKCHAN_LLAMA_SERVER names."""

import os
import re
import subprocess

import pytest

from .chat_stand_ins import Home, ask, eventually


@pytest.fixture
async def llama_url(tmp_path):
    if not (program := os.environ.get("STACKCHAN_LLAMA_SERVER")):
        pytest.skip("STACKCHAN_LLAMA_SERVER does not name llama-server")
    from .chat_gguf import convert  # noqa: PLC0415 - needs gguf

    model, log = tmp_path / "model.gguf", tmp_path / "llama.log"
    convert(model)
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", "0", "-c", "2048"]
    with log.open("w") as file:
        process = subprocess.Popen([*command, "-t", "2"], stdout=file, stderr=file)  # noqa: ASYNC220
    try:
        listening = re.compile(r"server is listening on (\S+)")
        await eventually(lambda: listening.search(log.read_text()))
        yield f"{listening.search(log.read_text())[1]}/v1"
    finally:
        process.kill()
        process.wait()
        model.unlink()


async def test_a_small_real_model_answers_with_tools_on_offer(llama_url, bench):
    entry = f"[[chat]]\nurl = '{llama_url}'\nmodel = 'smollm2'\ntimeout = 60\n"
    chat = await bench.chat(entry + "extra = { temperature = 0, max_tokens = 40 }")
    await chat.warm_up()
    reply = await ask(chat, "What is the capital of France?", home=Home())
    assert "Paris" in reply
