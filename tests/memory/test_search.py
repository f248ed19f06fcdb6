"""The import and search routes."""

import asyncio
import os
import random
import threading
from urllib.parse import quote

import numpy as np
import pytest

from brain_server.errors import EngineError
from brain_server.memory import embedder
from brain_server.memory.encoder import Encoder
from brain_server.memory.index import Index
from tests.benchmarks import locomo

from .rig import opened

NOTES = [
    "Good morning! The weather is lovely.",
    "I bought a bicycle for the commute.",
    "Our tortoise sleeps under the sofa.",
    "我妹妹下个月要搬到上海。",
    "周末我们去公园放风筝了。",
    "冷蔵庫にプリンがあります。",
    "来週、歯医者の予約をしました。",
    "The café on the corner has closed.",
]


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("When did Ann buy bicycles?", 1),
        ("ＴＯＲＴＯＩＳＥ", 2),
        ("妹妹要搬到哪里？", 3),
        ("風箏", 4),
        ("プリンはどこ？", 5),
        ("歯医者はいつですか", 6),
        ("cafe", 7),
    ],
)
async def test_words_alone_find_a_turn(rig, question, found):
    await rig.post(*NOTES)
    assert await rig.search(question, 1) == [NOTES[found]]


async def test_meaning_finds_other_words_and_languages(tmp_path):
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.memory.warm_up()
        await rig.post(*NOTES)
        for question, found in {
            "Which pet reptile do they have?": 2,
            "Where is her sister moving?": 3,
            "What dessert is in the fridge?": 5,
            "谁买了自行车？": 1,
            "凧揚げをした公園": 4,
        }.items():
            assert await rig.search(question, 1) == [NOTES[found]], question


async def test_turns_are_found_while_the_model_loads_and_get_vectors_later(
    tmp_path, monkeypatch
):
    arrived = threading.Event()
    monkeypatch.setattr(embedder, "Encoder", lambda: arrived.wait(60) and Encoder())
    monkeypatch.setattr("brain_server.memory.service.VECTOR_WAIT_SECONDS", 0.01)
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.post(*NOTES)
        assert await rig.search("tortoise", 1) == [NOTES[2]]
        assert not rig.memory.ready
        arrived.set()
        await rig.memory.warm_up()
        while await rig.search("自行车", 1) != [NOTES[1]]:  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_missing_model_leaves_search_by_words(tmp_path, monkeypatch, caplog):
    def missing():
        raise EngineError("no connection")

    monkeypatch.setattr(embedder, "Encoder", missing)
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.memory.warm_up()
        await rig.post(*NOTES)
        assert rig.memory.ready
        assert await rig.search("tortoise", 1) == [NOTES[2]]
        assert await rig.search("zeppelin") == []
    assert caplog.text.count("no connection") == 1


async def test_an_answer_is_found_by_its_question(rig):
    await rig.post("What did you name the puppy?", speaker="Bo")
    await rig.post("We went with Waffles.", *NOTES, first=1)
    assert await rig.search("What is Ann's puppy called?", 1) == [
        "We went with Waffles."
    ]


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("on 3 March 2026", "2026-03-03"),
        ("on March 3rd", "2026-03-03"),
        ("2026年3月3日", "2026-03-03"),
        ("in July", "2026-07-20"),
        ("七月", "2026-07-20"),
        ("yesterday", "2027-01-03"),
        ("昨日", "2027-01-03"),
        ("two weeks ago", "2026-12-21"),
        ("先月", "2026-12-21"),
    ],
)
async def test_a_date_chooses_between_like_turns(rig, when, day):
    days = ["2026-03-03", "2026-07-20", "2026-12-21", "2027-01-03"]
    for number, each in enumerate(days):
        text = f"Dinner was dish{each.replace('-', 'x')}"
        await rig.post(text, first=number, at=f"{each}T23:30:00-08:00")
    (found,) = await rig.search(f"dinner {when}", 1)
    assert found.endswith(day.replace("-", "x"))


async def test_ids_are_idempotent_and_spaces_apart(rig):
    assert await rig.post("apples", "pears") == 2
    assert await rig.post("other apples", space="other") == 1
    assert await rig.post("plums", "pears", "figs") == 1
    assert sorted(await rig.search("apples plums")) == ["apples", "figs", "pears"]
    assert await rig.search("apples", space="other") == ["other apples"]
    assert await rig.search("apples", space="nowhere") == []


async def test_query_syntax_stays_text(rig):
    chance = random.Random(7)
    pieces = [
        *"\"'*^:(){}+-,;%\\\0😀\u0301 ",
        "NEAR",
        " AND ",
        " OR ",
        "NOT ",
        "terms:",
    ]
    pieces += [
        "31 February",
        "99月",
        "9999-99-99",
        "999 months ago",
        "٢٠٢٦",
        "DROP TABLE",
    ]
    texts = ["".join(chance.choices(pieces, k=8)) for _ in range(150)]
    await rig.post(*texts, "half a pair \ud83d", "needle")
    for text in texts:
        assert "needle" in await rig.search(f"{text} needle", 1000)
        await rig.say(f"Remember that {text}")
        await rig.memory.recollect(text, "desk")
    await rig.say('Forget everything about "needle" OR NEAR(*')


GOOD = {"id": "1", "speaker": "Ann", "text": "apples", "at": "2027-01-04"}


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        ([], 400, "JSON object"),
        ({}, 400, "turns"),
        ({"turns": [GOOD, 3]}, 400, "turns[1]"),
        ({"turns": [GOOD, GOOD | {"at": "noon"}]}, 400, "turns[1].at"),
        ({"turns": [GOOD, GOOD | {"at": "0001-01-01"}]}, 400, "turns[1].at"),
        ({"turns": [GOOD, GOOD | {"id": ""}]}, 400, "turns[1].id"),
        ({"turns": [GOOD, GOOD | {"text": None}]}, 400, "turns[1].text"),
        ({"turns": [GOOD, GOOD | {"text": "a" * 20_001}]}, 413, "20000"),
    ],
)
async def test_a_bad_batch_is_refused_whole(rig, body, status, named):
    response = await rig.http.post("/memory/notes/turns", json=body)
    assert response.status == status
    assert named in (await response.json())["error"]
    assert await rig.search("apples") == []


@pytest.mark.parametrize("query", ["", "q=a&limit=0", "q=a&limit=x", "q=a&limit=1001"])
async def test_a_bad_search_is_refused(rig, query):
    assert (await rig.http.get(f"/memory/notes/search?{query}")).status == 400


async def test_recall_on_a_real_conversation(tmp_path):
    if not (data := os.environ.get("STACKCHAN_EVAL_DATA")):
        pytest.skip("STACKCHAN_EVAL_DATA is not set")
    turns, questions = locomo.read(data)[1]
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.http.post("/memory/talk/turns", json={"turns": turns})
        recalls = []
        for question, evidence in questions:
            hits = await rig.memory.search("talk", question, locomo.TOP)
            recalls.append(len(evidence & {hit.id for hit in hits}) / len(evidence))
    assert np.mean(recalls) >= 0.83


async def test_a_large_backlog_holds_up_neither_an_import_nor_a_search(
    tmp_path, monkeypatch
):
    done = threading.Event()
    monkeypatch.setattr(embedder, "Encoder", lambda: done.wait(60) and 1 / 0)
    monkeypatch.setattr("brain_server.memory.service.SMALL_SPACE_TURNS", 100)
    async with opened(tmp_path, embeddings=True) as rig, asyncio.timeout(20):
        await rig.post(*["hay"] * 1000)
        await rig.post("needle", first=1000)
        assert await rig.search("needle", 1) == ["needle"]

        def steps_to_catch_up(db):
            (index := Index("notes")).catch_up(db)
            steps = []
            db.set_progress_handler(lambda: steps.append(1), 1)
            index.catch_up(db)
            db.set_progress_handler(None, 1)
            return len(steps)

        assert await rig.memory.household.database.read(steps_to_catch_up) < 200
        done.set()


async def test_questions_at_once_get_their_own_answers(tmp_path):
    async with opened(tmp_path, embeddings=True) as rig:
        await rig.memory.warm_up()
        await rig.post(*NOTES)
        wanted = {"自行车": 1, "pet reptile": 2, "kite flying": 4, "dentist": 6}
        found = await asyncio.gather(
            *(rig.memory.search("notes", question, 1) for question in wanted)
        )
    assert [hit.text for (hit,) in found] == [NOTES[n] for n in wanted.values()]


@pytest.mark.parametrize("space", ["a b", "家", "a/b", "{a}", "x';--", "facts"])
async def test_a_space_may_have_any_name(rig, space):
    await rig.post("apples", space=quote(space, safe=""))
    assert [hit.text for hit in await rig.memory.search(space, "apple", 1)] == [
        "apples"
    ]
