"""Refusals with a stable code, by which Home Assistant translates them."""

from enum import StrEnum, auto


class Code(StrEnum):
    """Why a request about faces was refused."""

    BAD_NAME = auto()
    BAD_OPTION = auto()
    BUSY = auto()
    DETECTION_UNAVAILABLE = auto()
    FACE_BLURRED = auto()
    FACE_CUT_OFF = auto()
    FACE_DARK = auto()
    FACE_TOO_SMALL = auto()
    FACE_TURNED = auto()
    FACE_UNCLEAR = auto()
    HOUSEHOLD_FULL = auto()
    IMAGE_TOO_LARGE = auto()
    LOADING = auto()
    NO_FACE = auto()
    NOT_AN_IMAGE = auto()
    RECOGNITION_UNAVAILABLE = auto()
    SEVERAL_FACES = auto()
    SOMEONE_ELSE = auto()
    STORAGE_FAILED = auto()
    TRUNCATED_IMAGE = auto()
    UNKNOWN_PERSON = auto()


class VisionError(Exception):
    """A refusal. `details` go into the answer beside the message and the code."""

    def __init__(self, code: Code, message: str, **details: str) -> None:
        super().__init__(message)
        self.code, self.details = code, details
