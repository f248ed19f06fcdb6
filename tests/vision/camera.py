"""Studio portraits, as the robot's 320x240 camera might see them in a room."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SIZE = (320, 240)
# Where the face is in the London Set's 400 px portraits, and its mean width.
FACE_CENTRE = (200, 200)
FACE_WIDTH = 134


@dataclass(frozen=True)
class Shot:
    jpeg: bytes
    centre: tuple[float, float]
    width: float

    def shows(self, box):
        x, y, width, height = box
        apart = np.subtract((x + width / 2, y + height / 2), self.centre)
        return np.hypot(*apart) < self.width / 2


def portraits(eval_data):
    """Return each person's two photos."""
    return {
        neutral.name[:3]: (
            neutral,
            neutral.with_name(f"{neutral.name[:3]}_smiling.jpg"),
        )
        for neutral in sorted((eval_data / "faces").glob("*_neutral.jpg"))
    }


def encode(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def room(random):
    """Return a wall with things like shelves, frames and lamps before it."""
    image = Image.new("RGB", SIZE, tuple(random.integers(120, 230, 3)))
    draw = ImageDraw.Draw(image)
    for _ in range(12):
        corner = random.uniform((-20, -20), SIZE)
        box = [*corner, *(corner + random.uniform(8, 110, 2))]
        shape = draw.ellipse if random.random() < 0.3 else draw.rectangle
        shape(box, fill=tuple(random.integers(20, 240, 3)))
    return image


def place(frame, portrait, centre, width, roll=0):
    with Image.open(portrait) as photo:
        scale = width / FACE_WIDTH
        size = (round(photo.width * scale), round(photo.height * scale))
        person = photo.resize(size, Image.Resampling.LANCZOS).convert("RGBA")
    pivot = np.multiply(FACE_CENTRE, scale)
    person = person.rotate(roll, Image.Resampling.BICUBIC, center=tuple(pivot))
    frame.paste(person, tuple((centre - pivot).round().astype(int)), person)


def develop(frame, random, *, blur=None, light=None):
    """Add a cheap lens, a dim tinted room, sensor noise and JPEG."""
    blur = random.uniform(0.3, 1.2) if blur is None else blur
    light = random.uniform(0.45, 1.0) if light is None else light
    pixels = np.asarray(frame.filter(ImageFilter.GaussianBlur(blur)), float)
    pixels *= light * random.uniform(0.92, 1.08, 3)
    pixels += random.normal(0, random.uniform(2, 8), pixels.shape)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return encode(image, quality=int(random.integers(60, 81)))


def shoot(portrait, width, random, **conditions):
    """Photograph one person, anywhere in the frame, with a slight roll."""
    margin = np.multiply(width, (0.6, 0.75))
    centre = random.uniform(margin, SIZE - margin)
    frame = room(random)
    place(frame, portrait, centre, width, random.uniform(-10, 10))
    return Shot(develop(frame, random, **conditions), tuple(centre), width)
