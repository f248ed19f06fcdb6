"""What the firmware expects of a face set."""

WIDTH, HEIGHT = 160, 120
FRAME_BYTES = WIDTH * HEIGHT * 2

FACES = ("idle", "happy", "thinking", "sad", "surprised", "embarrassed")
EYES = ("open", "half", "closed")
MOUTHS = ("closed", "half", "open", "e", "u")

# Each frame of a layered set, and its face, eyes and mouth in the matrix.
LAYERS = {
    **{face: (index, 0, 0) for index, face in enumerate(FACES)},
    **{f"eyes_{eyes}": (0, index, 0) for index, eyes in enumerate(EYES)},
    **{f"mouth_{mouth}": (0, 0, index) for index, mouth in enumerate(MOUTHS)},
}
LAYERED_BYTES = len(LAYERS) * FRAME_BYTES
