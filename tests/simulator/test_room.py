"""The people in the room, as the camera sees them."""

import io
import math

import numpy as np
import pytest
from PIL import Image

from simulator import Person
from simulator.hardware.camera import sample_photo
from simulator.hardware.scene import Scene


def card(colour):
    file = io.BytesIO()
    Image.new("RGB", (10, 10), colour).save(file, "PNG")
    return file.getvalue()


def red_patch(jpeg):
    """Return the middle and the width of what is red."""
    red, green, _ = np.moveaxis(np.array(Image.open(io.BytesIO(jpeg))), 2, 0)
    rows, columns = np.nonzero((red > 200) & (green < 80))
    return columns.mean(), rows.mean(), np.ptp(columns) + 1


RED = {"picture": card("red"), "width": 0.1}


@pytest.mark.parametrize(("mirrored", "side"), [(False, 1), (True, -1)])
def test_a_bearing_lands_where_a_66_degree_lens_puts_it(mirrored, side):
    scene = Scene(people=[Person(bearing=30, elevation=0, **RED)], mirrored=mirrored)
    shift = 160 * math.tan(math.radians(20)) / math.tan(math.radians(33))
    assert red_patch(scene.photograph(10, 0))[:2] == pytest.approx(
        (160 + side * shift, 120), abs=2
    )
    assert red_patch(scene.photograph(30, 0)) == pytest.approx((160, 120, 49), abs=2)
    assert scene.photograph(-30, 0) == scene.photograph(-150, 0) == sample_photo()


def test_elevation_distance_and_who_stands_in_front():
    far = Person(elevation=40, distance=1, **RED)
    scene = Scene(people=[far])
    assert red_patch(scene.photograph(0, 40)) == pytest.approx((160, 120, 25), abs=2)
    assert red_patch(scene.photograph(0, 30))[1] < 80
    scene.pitch_reversed = True
    assert red_patch(scene.photograph(0, 60))[1] < 80

    scene.people = [Person(elevation=40, picture=card("blue")), far]
    assert Image.open(io.BytesIO(scene.photograph(0, 50))).getpixel((160, 120))[0] < 50


async def test_a_late_photo_shows_the_room_as_it_was_when_asked(mcp, server):
    await server.allow_photos()
    mcp.scene.people = [Person(elevation=45, **RED)]
    mcp.scene.photo_delay = 0.5
    await server.start_call("camera.take_photo", question="")
    await mcp.until(lambda: mcp.core.screen.preview)
    assert server.photos == []
    mcp.scene.people = []
    await mcp.until(lambda: server.photos)
    assert red_patch(server.photos[0][1]["file"])[:2] == pytest.approx(
        (160, 120), abs=2
    )
