import asyncio
import threading

import dlib
import numpy as np
import pytest
from PIL import Image

from brain_server.api.vision import MAX_WAITING
from brain_server.vision import dlib_network, gaze, weights
from brain_server.vision.face import Face
from brain_server.vision.portrait import POINTS, Flaw, portray
from brain_server.vision.runtime import one_thread_session

from .camera import develop, encode, place, room, shoot
from .server import refusal, verdicts


@pytest.mark.parametrize(
    ("files", "engine", "smallest"),
    [
        (["yunet"], "YuNet", 24),
        (["blazeface", "yunet"], "MediaPipe BlazeFace + YuNet", 24),
        (["blazeface"], "MediaPipe BlazeFace", 28),
        ([], "dlib HOG", 32),
    ],
)
async def test_any_detector_is_enough(
    request, eyes, people, random, frame_of, files, engine, smallest
):
    for file in files:
        request.getfixturevalue(file)
    for person, width in enumerate((smallest, 60, 130)):
        shot = shoot(people[person][0], width, random, blur=0.5, light=0.8)
        seen = await eyes.client.faces(shot.jpeg, identify=False)
        assert (seen.width, seen.height) == (320, 240)
        (face,) = seen.faces
        assert shot.shows(face.box)
        assert face.box[2] == pytest.approx(width, rel=0.35)
    assert await verdicts(eyes.client, develop(room(random), random)) == []

    await eyes.client.enrol("Ada", people[0][0].read_bytes())
    assert await verdicts(eyes.client, frame_of(0)) == [("owner", "Ada")]
    assert await verdicts(eyes.client, frame_of(1)) == [("stranger", None)]
    detection = (await eyes.client.status()).detection
    assert (detection.state, detection.engine) == ("ready", engine)
    assert bool(detection.problem) == (not files)


async def test_the_answer_has_the_public_shape(home, eyes, frame_of):
    async def only_face(frame, query=""):
        response = await eyes.http.post(f"/vision/faces{query}", data=frame)
        (face,) = (await response.json())["faces"]
        assert [type(edge) for edge in face.pop("box")] == [int] * 4
        assert 0.6 <= face.pop("score") <= 1
        return face

    assert await only_face(frame_of(0)) == {"who": "owner", "name": "Ada"}
    assert await only_face(frame_of(1)) == {"who": "stranger"}
    assert await only_face(frame_of(1), "?identify=0") == {
        "who": "unsure",
        "reason": "not_asked",
    }
    response = await eyes.http.post("/vision/faces?identify=maybe", data=frame_of(0))
    assert (response.status, (await response.json())["code"]) == (400, "bad_option")


async def test_an_empty_household_calls_nobody_a_stranger(yunet, eyes, frame_of):
    assert await verdicts(eyes.client, frame_of(1)) == [("unsure", "nobody_enrolled")]
    assert (await eyes.client.status()).recognition.state == "unused"


async def test_each_of_two_faces_gets_its_verdict(home, people, random):
    frame = room(random)
    place(frame, people[0][1], (90, 120), 90)
    place(frame, people[1][1], (260, 120), 62)
    jpeg = develop(frame, random, blur=0.5, light=0.9)
    assert await verdicts(home, jpeg) == [("owner", "Ada"), ("stranger", None)]


async def test_a_poor_face_gets_no_verdict_and_is_not_enrolled(
    home, frame_of, people, random
):
    at_the_edge = room(random)
    place(at_the_edge, people[1][1], (160, 225), 90)
    for reason, code, frame in [
        ("small", "face_too_small", frame_of(1, width=32)),
        ("blurred", "face_blurred", frame_of(1, blur=5)),
        ("dark", "face_dark", frame_of(1, light=0.13)),
        ("cut_off", "face_cut_off", encode(at_the_edge)),
    ]:
        assert await verdicts(home, frame) == [("unsure", reason)]
        assert (await refusal(home.enrol("Bo", frame))).code == code


@pytest.mark.parametrize(
    ("nose_shift", "score", "flaw"),
    [(30, 0.9, Flaw.TURNED), (-30, 0.9, Flaw.TURNED), (0, 0.65, Flaw.LOW_SCORE)],
)
def test_a_turned_or_doubtful_face_is_flawed(people, nose_shift, score, flaw):
    points = POINTS + np.array([51, 50])
    points[2, 0] += nose_shift
    face = Face(np.array([131.0, 107, 134, 180]), score, points)
    with Image.open(people[0][0]) as photo:
        assert portray(np.array(photo), face) is flaw


def test_the_converted_network_agrees_with_dlib(random):
    file = weights.dlib_file(weights.DLIB_RESNET)
    chip = np.array(room(random).resize((150, 150)))
    expected = dlib.face_recognition_model_v1(str(file)).compute_face_descriptor(chip)
    network = one_thread_session(dlib_network.convert(file.read_bytes()))
    ((features,),) = network.run(None, {"chips": dlib_network.as_input(chip[None])})
    assert features == pytest.approx(list(expected), abs=1e-5)


async def test_a_flood_is_refused_while_the_loop_runs_on(eyes, random, monkeypatch):
    frame = develop(room(random), random)
    release, decode = threading.Event(), gaze.decode

    def slowly(data):
        assert release.wait(60)
        return decode(data)

    monkeypatch.setattr(gaze, "decode", slowly)
    requests = [
        asyncio.create_task(eyes.client.faces(frame, identify=False))
        for _ in range(MAX_WAITING + 1)
    ]
    (refused,), waiting = await asyncio.wait(requests, return_when="FIRST_COMPLETED")
    release.set()
    assert (await refusal(refused)).code == "busy"
    assert [seen.faces for seen in await asyncio.gather(*waiting)] == [()] * MAX_WAITING


async def test_a_dim_noisy_room_seldom_makes_strangers_of_the_household(
    yunet, eyes, people, random
):
    for number, (photo, _) in enumerate(people[1:16:2]):
        await eyes.client.enrol(str(number), photo.read_bytes(), distinct=False)

    async def called_strangers(some):
        frames = [
            shoot(photo, 60, random, blur=1.8, light=0.35).jpeg
            for _, photo in some
            for _ in range(4)
        ]
        seen = [await verdicts(eyes.client, frame) for frame in frames]
        return seen.count([("stranger", None)])

    # Of 32 frames each. A fixed limit calls a member a stranger in 6.
    assert await called_strangers(people[1:16:2]) <= 4
    assert await called_strangers(people[17:32:2]) >= 24
