"""Detection, recognition and their cost, through the brain's HTTP routes.

The routes run in this process, so CPU time includes the client's.
"""

import argparse
import asyncio
import os
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from custom_components.stackchan.brain.vision import VisionRefusedError, Who
from tests.vision.camera import develop, portraits, room, shoot
from tests.vision.server import serve_vision

from .common import p50_p95_ms, run

WIDTHS = (24, 32, 48, 60, 90, 130)
HOUSEHOLD = 4
LAZY_SECONDS = 3


def verdict(met):
    return "" if met else "  MISSED"


async def timed(call):
    wall, cpu = time.perf_counter(), time.process_time()
    result = await call
    return result, time.perf_counter() - wall, time.process_time() - cpu


async def detection(client, people, random):
    photos = [photo for pair in people.values() for photo in pair]
    met = True
    print("face width   found   false   wall p50 / p95 ms   CPU p50 ms")
    for width in (*WIDTHS, None):
        found, false, walls, cpus = 0, 0, [], []
        for photo in photos:
            shot = width and shoot(photo, width, random)
            frame = shot.jpeg if shot else develop(room(random), random)
            seen, wall, cpu = await timed(client.faces(frame, identify=False))
            hits = sum(shot.shows(face.box) for face in seen.faces) if shot else 0
            found += hits > 0
            false += len(seen.faces) - min(hits, 1)
            walls.append(wall)
            cpus.append(cpu)
        p50, p95 = p50_p95_ms(walls)
        good = p50 <= 15 and (not width or found / len(walls) >= 0.98)
        met &= good
        print(
            f"{width or 'nobody':>10} {found:>4}/{len(walls)} {false:>6} "
            f"{p50:>10.1f} / {p95:<8.1f} {p50_p95_ms(cpus)[0]:>8.1f}{verdict(good)}"
        )
    return met


def face_width(random):
    """Half of the frames are at the least width that the targets cover."""
    return 60 if random.random() < 0.5 else random.uniform(60, 120)


async def enrol(client, name, photo, random, *, by_robot):
    """Enrol one photo; as a user would, take another if the robot's is refused."""
    for _ in range(5):
        shot = shoot(photo, face_width(random), random)
        try:
            data = shot.jpeg if by_robot else photo.read_bytes()
            return await client.enrol(name, data, distinct=False)
        except VisionRefusedError:
            continue
    raise AssertionError(f"{photo.name} cannot be enrolled")


async def one_household(client, people, random, tally, *, by_robot):
    """Enrol one photo of four people, and show everyone's other photo."""
    members = list(random.choice(list(people), HOUSEHOLD, replace=False))
    enrolled = random.integers(2)
    for name in members:
        await enrol(client, name, people[name][enrolled], random, by_robot=by_robot)
    for name, photos in people.items():
        role = "member" if name in members else "stranger"
        for _ in range(5 if name in members else 2):
            shot = shoot(photos[1 - enrolled], face_width(random), random)
            faces = (await client.faces(shot.jpeg)).faces
            face = next((face for face in faces if shot.shows(face.box)), None)
            tally[role] += 1
            tally[role, face and face.who] += 1
            tally[role, "named"] += bool(face and face.name == name)
    for name in members:
        await client.forget(name)


async def recognition(client, people, random, households):
    print(
        "\npeople     enrolled by  strangers: frames, as member, as stranger"
        "   members: frames, as stranger, named"
    )
    met = True
    names = list(people)
    # The thresholds were chosen on the first group.
    for label, group in (("tuning", names[::2]), ("others", names[1::2])):
        for by_robot in (False, True):
            tally = Counter()
            for _ in range(households // 4):
                some = {name: people[name] for name in group}
                await one_household(client, some, random, tally, by_robot=by_robot)
            let_in = tally["stranger", Who.OWNER] / tally["stranger"]
            noticed = tally["stranger", Who.STRANGER] / tally["stranger"]
            shut_out = tally["member", Who.STRANGER] / tally["member"]
            good = let_in < 0.005 and noticed >= 0.9 and shut_out < 0.01
            met &= good
            print(
                f"{label:<10} {'robot' if by_robot else 'upload':<12}"
                f"{tally['stranger']:>18} {let_in:>10.2%} {noticed:>12.1%}"
                f"{tally['member']:>18} {shut_out:>12.2%} "
                f"{tally['member', 'named'] / tally['member']:>6.1%}{verdict(good)}"
            )
    return met


async def lazy_tracking(client, people, random, seconds):
    """Identify in every frame, at lazy tracking's fastest pace."""
    members = list(people)[:HOUSEHOLD]
    for name in members:
        await client.enrol(name, people[name][0].read_bytes(), distinct=False)
    frames = [
        shoot(people[members[0]][1], 80, random).jpeg
        for _ in range(seconds // LAZY_SECONDS)
    ]

    async def track():
        for frame in frames:
            await asyncio.gather(client.faces(frame), asyncio.sleep(LAZY_SECONDS))

    _, wall, cpu = await timed(track())
    met = cpu / wall < 0.05
    print(
        f"\nlazy tracking with recognition: {cpu / wall:.2%} of a core, "
        f"{cpu / len(frames) * 1000:.0f} ms a frame{verdict(met)}"
    )
    return met


async def main(folder, eval_data, options):
    people = portraits(eval_data)
    random = np.random.default_rng(options.seed)
    async with serve_vision(folder) as eyes:
        await eyes.client.faces(develop(room(random), random))
        status = await eyes.client.status()
        print(f"{status.detection.engine}, {status.recognition.engine}\n")
        return all(
            [
                await detection(eyes.client, people, random),
                await recognition(eyes.client, people, random, options.households),
                await lazy_tracking(eyes.client, people, random, options.seconds),
            ]
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--households", type=int, default=48)
    parser.add_argument("--seconds", type=int, default=15, help="of lazy tracking")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not (data := os.environ.get("STACKCHAN_EVAL_DATA")):
        print("Skipped: STACKCHAN_EVAL_DATA does not name a folder of faces")
        sys.exit()
    os.environ.setdefault("STACKCHAN_MODELS", str(Path(data, "models")))
    os.environ["STACKCHAN_FACE_DOWNLOADS"] = "0"
    run(main, Path(data), arguments)
