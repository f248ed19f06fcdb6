"""Made-up homes, commands in them, and the way from a voice to the brain."""

import itertools
import random
from dataclasses import dataclass

import av
import numpy as np

from .process import RATE, words

OPUS_BITS_PER_SECOND = 24_000
SPEECH_RMS = 0.02
NOISE_RMS = 0.001
COMMANDS = (
    "Turn on the {}.",
    "Turn off the {}.",
    "Switch the {} on.",
    "Switch the {} off.",
    "Is the {} on?",
    "Set the {} to 40%.",
)


@dataclass(frozen=True)
class Household:
    """`names` are in the vocabulary. `strangers` are not, but many sound close."""

    names: list[str]
    strangers: list[str]

    def large_vocabulary(self, size=1000):
        rooms = (
            "attic, basement, bathroom, bedroom, cellar, closet, den, dining room, "
            "driveway, garage, garden, guest room, gym, hall, kitchen, landing, "
            "laundry, library, living room, loft, lounge, nursery, office, pantry, "
            "patio, playroom, porch, shed, stairs, studio, study, terrace, workshop"
        )
        things = (
            "blinds, camera, ceiling light, clock, curtains, dimmer, display, door, "
            "fan, floor lamp, heater, humidifier, humidity, lamp, light, lock, mirror, "
            "motion, outlet, plug, purifier, radiator, radio, shutter, speaker, "
            "spotlight, strip, switch, temperature, thermostat, TV, vent, window"
        )
        pairs = itertools.product(rooms.split(", "), things.split(", "))
        taken = {name.lower() for name in self.names + self.strangers}
        filler = [
            name.capitalize()
            for name in map(" ".join, pairs)
            if name.lower() not in taken
        ]
        rng = random.Random(0)
        vocabulary = self.names + rng.sample(filler, size - len(self.names))
        return rng.sample(vocabulary, size)


def _household(names, strangers):
    return Household(names.split(", "), strangers.split(", "))


# The brain's thresholds were chosen on this one.
TUNING = _household(
    "Desk lamp, Desk fan, Hall light, Wall light, Porch sconce, Lava lamp, Roomba, "
    "Sonos Arc, Mila's night light, Towel rail, Pond pump, Nanoleaf, Bed warmer, "
    "Lamp 1, Lamp 2, Dehumidifier, Snug lights, Tradfri bulb, Wax melter, Kettle, "
    "Left blind, Aoife's radio, Grow tent, Fairy lights",
    "Deck lamp, Desk light, Lamp 3, Tall light, Pool pump, Right blind, "
    "Bread warmer, Toaster, Maya's night light, Ferry horn",
)
# The benchmark reports on this one. Choose nothing by it.
HELD_OUT = _household(
    "Bench lamp, Bench saw, Loft fan, Loft hatch, Salt lamp, Shed heater, Bed heater, "
    "Hue Iris, Govee strip, Dyson, Niamh's lamp, Theo's speaker, Fish tank, Plug 4, "
    "Plug 5, Rice cooker, Wine fridge, Drip line, Sauna stove, Plinth lights, "
    "Cove lights, Gaggia, Upper awning, Moth trap",
    "Beach lamp, Bench light, Plug 6, Left fan, Lower awning, Stove lights, "
    "Leo's speaker, Mouse trap, Slow cooker, Printer",
)


def commands(names, seed):
    """Return a sentence for each name."""
    rng = random.Random(seed)
    return [rng.choice(COMMANDS).format(name) for name in names]


def plain(text):
    """Spell a command so that only what an intent would notice differs."""
    spoken = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
    spoken |= {"six": "6", "forty": "40", "percent": ""}
    return [word for word in (spoken.get(w, w) for w in words(text)) if word]


def through_a_robot(speech, seed):
    """Return 16 kHz speech as it arrives: soft, in light noise, and through Opus."""
    sound = np.pad(speech * SPEECH_RMS / speech.std(), RATE // 2)
    sound += np.random.default_rng(seed).normal(0, NOISE_RMS, len(sound))
    frame = av.AudioFrame.from_ndarray(sound[None].astype("f4"), "flt", "mono")
    frame.sample_rate = RATE
    encoder = av.CodecContext.create("libopus", "w")
    encoder.sample_rate, encoder.layout, encoder.format = RATE, "mono", "flt"
    encoder.bit_rate = OPUS_BITS_PER_SECOND
    decoder = av.CodecContext.create("libopus", "r")
    decoder.layout = "mono"
    resampler = av.AudioResampler("flt", "mono", RATE)
    return np.concatenate(
        [
            part.to_ndarray()[0]
            for packet in encoder.encode(frame) + encoder.encode(None)
            for decoded in decoder.decode(packet)
            for part in resampler.resample(decoded)
        ]
    )
