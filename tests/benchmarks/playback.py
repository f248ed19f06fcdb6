"""A long media file through a real Home Assistant: is any of it lost or late?"""

import argparse

from simulator import Firmware, State
from simulator.hardware.speaker import QUEUE_FRAMES
from tests.e2e.home import PATIENCE_SECONDS, bare_home_assistant, paired_robot

from .common import make_music, play, run


async def benchmark(folder, seconds):
    async with (
        bare_home_assistant(folder) as hass,
        paired_robot(hass.api, Firmware.MCP, 1) as (robot, device),
    ):
        speaker = robot.speaker
        await play(hass.api, robot, device, await make_music(hass, seconds))
        await robot.until(
            lambda: robot.state is not State.SPEAKING and not speaker.playing,
            timeout=seconds + PATIENCE_SECONDS,
        )

    played_seconds = speaker.frames_played * speaker.frame_ms / 1000
    print(f"file           {seconds} s of MP3")
    print(f"frames sent    {speaker.frames_received}")
    print(f"frames played  {speaker.frames_played} ({played_seconds:.2f} s)")
    print(f"dropped        {speaker.frames_dropped}")
    print(f"underruns      {speaker.underruns}")
    print(f"deepest queue  {speaker.max_queued} of {QUEUE_FRAMES} frames")
    print(f"faults         {', '.join(robot.faults) or 'none'}")
    return played_seconds >= seconds and not (
        speaker.frames_dropped or speaker.underruns or robot.faults
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300, help="the file's length")
    run(benchmark, parser.parse_args().seconds)
