"""A drawn person, lifelike enough for a face detector."""

from PIL import Image, ImageDraw, ImageFilter

SIZE = 400
SKIN, SHADE, HAIR = "#e2b08e", "#c48f70", "#3b2a22"


def drawn_portrait() -> Image.Image:
    """Return head and shoulders on a clear ground, with the face in the middle."""
    portrait = Image.new("RGBA", (SIZE, SIZE), (170, 160, 150, 0))
    draw = ImageDraw.Draw(portrait)
    draw.rounded_rectangle((50, 325, 350, 480), 70, "#46688c")
    draw.rounded_rectangle((158, 260, 242, 355), 36, SHADE)
    draw.ellipse((102, 52, 298, 240), HAIR)
    draw.ellipse((102, 170, 298, 232), SHADE)
    draw.ellipse((114, 84, 286, 312), SKIN)
    draw.chord((110, 66, 290, 190), 180, 360, HAIR)
    for x in (163, 237):
        draw.ellipse((x - 25, 163, x + 25, 195), "#d3a07f")
        draw.arc((x - 26, 153, x + 26, 180), 205, 335, HAIR, 7)
        draw.ellipse((x - 17, 172, x + 17, 189), "#f2ece6")
        draw.ellipse((x - 9, 171, x + 9, 189), "#33231b")
        draw.arc((x - 19, 170, x + 19, 194), 195, 345, HAIR, 3)
    draw.polygon([(200, 180), (183, 230), (217, 230)], "#d6a281")
    draw.ellipse((180, 220, 220, 238), SHADE)
    draw.ellipse((191, 212, 209, 231), "#e9bb9b")
    for x in (189, 211):
        draw.ellipse((x - 5, 229, x + 5, 235), "#7a4a38")
    draw.ellipse((169, 253, 231, 274), "#bd6f66")
    draw.arc((166, 246, 234, 266), 15, 165, "#6e3530", 3)
    return portrait.filter(ImageFilter.GaussianBlur(1.5))
