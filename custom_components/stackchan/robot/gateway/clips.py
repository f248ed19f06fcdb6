"""A finished recording, as the gateway posts it: the robot's own packets in Ogg."""

import io
from collections import deque

import av

from ..microphone import MAX_UNREAD_PACKETS

# Thirty seconds take about a tenth of this.
MAX_CLIP_BYTES = 1 << 20


def read_clip(ogg: bytes) -> list[bytes]:
    """Return the Opus packets, or raise ValueError. It blocks.

    Only the end of a long clip counts: the gateway puts any recording that was cut off
    in front of the next one.
    """
    try:
        with av.open(io.BytesIO(ogg), "r", format="ogg") as clip:
            if [each.codec_context.name for each in clip.streams] != ["opus"]:
                raise ValueError("not one stream of Opus")
            packets = (bytes(packet) for packet in clip.demux() if packet.size)
            return list(deque(packets, MAX_UNREAD_PACKETS))
    except av.FFmpegError as error:
        raise ValueError("not an Ogg file") from error
