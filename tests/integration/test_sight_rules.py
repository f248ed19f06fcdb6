"""The state machines of sight, over seeded random histories."""

from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.stackchan.brain.vision import Face, Sighting, Who
from custom_components.stackchan.robot import Pose
from custom_components.stackchan.sight.aim import Calibration, Offset, subject
from custom_components.stackchan.sight.company import Company
from custom_components.stackchan.sight.glances import Glances
from custom_components.stackchan.sight.lens import Frame
from custom_components.stackchan.sight.pursuit import ACTIVE, LAZY, Pursuit
from custom_components.stackchan.understanding.matching import match_command
from simulator import Person
from simulator.hardware.scene import FOCAL_PIXELS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
OWNER, STRANGER, UNSURE = {Who.OWNER}, {Who.STRANGER}, {Who.UNSURE}


def offset_of(person, pose):
    """Return where the simulator's camera has a person, if they are in the picture."""
    right, above, depth = person.seen_from(pose.yaw, pose.pitch)
    x, y = FOCAL_PIXELS * right / depth, FOCAL_PIXELS * above / depth
    face = Face((round(130 + x), round(90 - y), 60, 60), 1)
    in_view = depth > 0 and abs(x) <= 130 and abs(y) <= 90
    return subject(Sighting(320, 240, (face,))) if in_view else None


@seeded
@given(st.integers(-85, 85), st.integers(10, 50), st.sampled_from([LAZY, ACTIVE]))
def test_a_search_finds_anyone_and_two_turns_centre_them(bearing, elevation, pace):
    person, pursuit = Person(bearing=bearing, elevation=elevation), Pursuit()
    poses = [next(pose for pose in pursuit.route(None) if offset_of(person, pose))]
    while turn := pursuit.saw(
        poses[-1], offset_of(person, poses[-1]), pace, Calibration()
    ):
        poses.append(turn)
        assert len(poses) <= 3
    assert offset_of(person, poses[-1]).degrees <= pace.dead_zone_degrees
    errors = [bearing - pose.yaw for pose in poses]
    assert all(error * errors[0] >= 0 or abs(error) <= 1 for error in errors)


def test_a_search_starts_at_the_last_sight_and_its_cooldown_ends():
    pursuit = Pursuit()
    pursuit.saw(Pose(70, 30), Offset(0, 0), LAZY, Calibration())
    assert pursuit.route(Pose(-20, 40))[:2] == [Pose(70, 30), Pose(-20, 40)]

    searches = []
    for now in range(0, 3000, 3):
        pursuit.missed()
        if pursuit.wants_search(now):
            searches.append(now)
            pursuit.searched_in_vain(now)
    assert searches == [21, 45, 69, 669, 1869]
    pursuit.encourage()
    assert pursuit.wants_search(3000)


def test_of_two_equally_near_faces_it_keeps_the_one_that_it_faces():
    faces = (Face((250, 90, 66, 66), 1), Face((130, 90, 60, 60), 1))
    assert subject(Sighting(320, 240, faces)).degrees == 0


@seeded
@given(st.lists(st.tuples(st.sets(st.sampled_from(Who)), st.integers(0, 900))))
def test_one_stranger_closes_and_no_few_frames_open(frames):
    company, clear = Company(), None
    for verdicts, seconds in frames:
        company.see(verdicts, seconds)
        if Who.STRANGER in verdicts:
            clear = 0
        elif clear is not None:
            clear += Who.UNSURE not in verdicts
        if clear is None or clear < 5:
            assert company.guest is (clear is not None)
        assert company.guest or not company.only_strangers


def test_the_plain_toy_takes_two_verdicts_each_way():
    company, toy = Company(), []
    for verdicts in (STRANGER, UNSURE, STRANGER, set(), OWNER, OWNER | STRANGER):
        company.see(verdicts, 3)
        toy.append(company.only_strangers)
    assert toy == [False, False, True, True, True, False]
    assert company.guest


def test_a_guest_has_gone_sooner_if_the_household_is_seen_alone():
    for verdicts, frames in ((OWNER, 20), (set(), 100), (UNSURE, 1000)):
        company, lasted = Company(), 0
        company.see(STRANGER, 3)
        while company.guest and lasted < 1000:
            company.see(verdicts, 3)
            lasted += 1
        assert lasted == frames


def test_what_do_you_see_in_three_languages():
    asked = ("What do you see?", "你看到了什么？", "妳現在看見什麼", "何が見える？")
    assert {match_command(text, "en").command for text in asked} == {"see"}
    assert match_command("What do you see in my calendar?", "en") is None


def test_a_face_that_stays_at_the_edge_gets_one_glance():
    glances = Glances()
    sighting = Sighting(320, 240, (Face((280, 90, 40, 60), 1),))
    frame = Frame(b"", Pose(0, 30), sighting, is_dark=False)
    times = (*range(0, 3000, 10), 4000)
    glanced = [now for now in times if glances.newcomer(frame, Calibration(), now)]
    assert glanced == [0, 4000]
