"""The twelve LEDs."""

type Colour = tuple[int, int, int]

LED_COUNT = 12
DARK: Colour = (0, 0, 0)


class Leds:
    """Holds each colour as RGB565, as the LED driver does."""

    def __init__(self) -> None:
        self.colours = [DARK] * LED_COUNT

    def set(self, index: int, colour: Colour) -> None:
        """Light one LED."""
        red, green, blue = colour
        self.colours[index] = (_reduce(red, 5), _reduce(green, 6), _reduce(blue, 5))

    def fill(self, colour: Colour) -> None:
        """Light them all."""
        for index in range(LED_COUNT):
            self.set(index, colour)


def _reduce(level: int, bits: int) -> int:
    """Keep the top bits, and scale back so that full stays 255."""
    return round((level >> (8 - bits)) * 255 / ((1 << bits) - 1))
