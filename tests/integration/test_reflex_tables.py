"""What users type into the reflexes' options, and what a robot's IMU may answer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.stackchan.body.decay import DEFAULT_CHAIN, Decay
from custom_components.stackchan.reflexes import tables
from custom_components.stackchan.reflexes.jobs import closing_face
from custom_components.stackchan.reflexes.tuning import TABLES, Tuning
from custom_components.stackchan.robot import Face, RobotError
from custom_components.stackchan.robot.imu_tool import acceleration, find_imu_tool

MISTAKES = [
    ("looks", "decay_chain", "happy 5 idle", "no_value", 1),
    ("looks", "decay_chain", "\nangry = 5 idle", "unknown_face", 2),
    ("looks", "decay_chain", "happy = 5 cross", "unknown_face", 1),
    ("looks", "decay_chain", "happy = idle", "bad_dwell", 1),
    ("looks", "decay_chain", "happy = 0 idle", "bad_dwell", 1),
    ("looks", "decay_chain", "happy = 1e9", "bad_dwell", 1),
    ("looks", "decay_chain", "idle = 5 happy", "idle_never_fades", 1),
    ("looks", "decay_chain", "happy = 5 surprised", "endless_chain", 1),
    ("looks", "decay_chain", "sad = 1\nsad = 2", "said_twice", 2),
    ("looks", "decay_chain", "\n" * 101, "table_too_long", 101),
    ("looks", "led_table", "cross = steady red", "unknown_light", 1),
    ("looks", "led_table", "sad = strobe red", "unknown_effect", 1),
    ("looks", "led_table", "sad = steady #12345", "unknown_color", 1),
    ("looks", "led_table", "sad = steady", "unknown_color", 1),
    ("looks", "closing_words", "cross = grr", "unknown_face", 1),
    ("day", "festive_dates", "02-30", "bad_date", 1),
    ("day", "festive_dates", "25/12", "bad_date", 1),
]


async def test_a_malformed_table_is_refused_in_the_form_with_the_reason(mcp):
    for page, field, text, reason, line in MISTAKES:
        form = await mcp.configure(page, **{field: text})
        assert form["errors"] == {field: reason}, text
        assert form["description_placeholders"]["line"] == str(line)
    form = await mcp.configure("movement", breath_min_seconds=9)
    assert form["errors"] == {"breath_min_seconds": "out_of_order"}
    assert mcp.entry.options == {}


@pytest.mark.parametrize(
    "text",
    [
        "sad = 2.5 happy",
        "\ufeff# mine\r\n\r\n  Sad=2,5s -> Happy \r\n",
        "ｓａｄ\u3000＝\u3000２．５，ｈａｐｐｙ",
        "sad\t=\u00a02.5 s, happy",
    ],
)
def test_a_line_may_be_typed_in_many_ways(text):
    assert tables.read_chain(text) == DEFAULT_CHAIN | {Face.SAD: (2.5, Face.HAPPY)}


WORDS = st.sampled_from(
    [*Face, *tables.EFFECTS, "1", "2.5", "red", "#", "12-25", "off"]
)
LINES = st.tuples(WORDS, st.just("="), WORDS, WORDS | st.text(max_size=3)).map(" ".join)


@settings(derandomize=True, max_examples=300)
@given(st.lists(LINES | st.text(), max_size=4).map("\n".join))
def test_any_text_is_a_table_or_a_mistake_and_every_chain_ends(text):
    for read in TABLES.values():
        try:
            table = read(text)
        except tables.TableError as error:
            assert 1 <= error.line <= len(text.splitlines())  # noqa: PT017 - either is right
            continue
        if read is tables.read_chain:
            assert all(len(Decay(table).after(face)) < len(Face) for face in Face)


@pytest.mark.parametrize(
    ("report", "face"),
    [
        ("The build failed, then I fixed it.", "happy"),
        ("I fixed one, but two tests FAILED", "sad"),
        ("It runs with no errors.", "happy"),
        ("Renamed the terrors module", "happy"),
        ("Shall I go on？", "thinking"),
        ("测试失败了。", "sad"),
        ("ビルドはerrorでした", "sad"),
        ("12 passed, 0 failed", "happy"),
        ("2 passed, 10 failed", "sad"),
        ("The tests do not pass.", "sad"),
        ("测试未通过", "sad"),
        ("It failed. " + "Then more. " * 50, "happy"),
    ],
)
def test_the_last_listed_word_picks_the_closing_face(report, face):
    assert closing_face(report, Tuning().faces_by_phrase) == face


@pytest.mark.parametrize(
    "report",
    [
        {
            "ok": True,
            "gyro": {"x": 9, "y": 9, "z": 9},
            "accel_g": {"x": 0, "y": 3, "z": 4},
        },
        {"acceleration": [0, 3.0, 4]},
        {"gx": 9, "ax": 0, "ay": 3, "az": 4, "max": 9},
        {"imu": {"accelX": 0, "accelY": 3, "accelZ": 4}},
        {"accel_x_mg": 0, "accel_y_mg": 3, "accel_z_mg": 4},
    ],
)
def test_acceleration_is_found_in_any_likely_shape(report):
    assert acceleration(report) == 5


@pytest.mark.parametrize(
    "report", [None, "still", {"gyro": [1, 2, 3]}, {"accel": [1, None, float("nan")]}]
)
def test_an_answer_without_acceleration_is_an_error(report):
    with pytest.raises(RobotError):
        acceleration(report)


def test_only_a_tool_that_reads_the_imu_is_used():
    others = {
        "self.simulate": {},
        "self.imu.reset": {},
        "self.imu.at": {"required": ["x"]},
    }
    assert find_imu_tool(others) is None
    assert find_imu_tool(others | {"self.get_imu_data": {}}) == "self.get_imu_data"
