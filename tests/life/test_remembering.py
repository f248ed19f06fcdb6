"""What whole turns leave in the memory."""

import pytest

from tests.brain.chat_stand_ins import says
from tests.memory.rig import Rig


@pytest.mark.parametrize("speaks_first", [False, True])
async def test_a_reply_under_way_does_not_bring_back_an_erased_fact(
    bench, serve, wall, speaks_first
):
    async def erase(_request):
        await brain.chat.memory.household.erase([1])

    model = await bench.model([erase, *says("Your interview at Zanzibar Oil!")])
    brain = await serve(model.entry())
    await brain.tell("Remember that I have an interview at Zanzibar Oil tomorrow")
    wall.set("2027-03-11 10:00")
    if speaks_first:
        assert not await brain.offer("follow_up")
    else:
        await brain.tell("What was on yesterday?", robot="b")
        assert Rig(bench.folder).holds("What was on yesterday?")
    assert model.requests
    assert not Rig(bench.folder).holds("zanzibar")
    assert "Zanzibar" not in repr([brain.chat.memory.recent(each) for each in "ab"])


async def test_a_client_with_no_name_keeps_its_history_over_a_restart(bench, serve):
    model = await bench.model(says("Mm."))
    for text in ("First", "Second"):
        await (await serve(model.entry()))("/voice-turn", text=text)
    assert model.requests[-1].body["messages"][1]["content"] == "First"


async def test_a_guests_turn_ends_the_wait_for_a_yes_to_erase(serve):
    brain = await serve()
    for _ in range(6):
        await brain.tell("My garden got rain")
    assert "6" in await brain.tell("Forget my garden")
    await brain.tell("Yes", guest=True)
    await brain.tell("Yes")
    assert "6" in await brain.tell("Forget my garden")
    assert "forgotten" in await brain.tell("Yes")
