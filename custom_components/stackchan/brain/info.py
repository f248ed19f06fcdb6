"""What a brain says about itself."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from .errors import BrainError


class BrainVersionError(BrainError):
    """A brain answered, but in a form that this version cannot read."""

    def __init__(self, version: str) -> None:
        super().__init__("The brain is of another version")
        self.version = version


@dataclass(frozen=True)
class BrainVoice:
    """A voice that the brain can speak with."""

    id: str
    name: str
    language: str


@dataclass(frozen=True)
class BrainInfo:
    """A brain's identity, and the languages that it hears and speaks."""

    id: str
    version: str
    stt_languages: tuple[str, ...]
    voices: tuple[BrainVoice, ...]

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Read an answer to `/info`, ignoring what a newer brain adds."""
        match data:
            case {
                "id": str(brain_id),
                "version": str(version),
                "stt_languages": list(languages),
                "voices": list(voices),
            } if brain_id and all(isinstance(code, str) for code in languages):
                return cls(
                    brain_id, version, tuple(languages), tuple(map(_voice, voices))
                )
            case {"id": str(), "version": str(version), "models": list()}:
                raise BrainVersionError(version)
        raise BrainError("The answer does not describe a Stack-chan brain")

    def as_dict(self) -> dict[str, Any]:
        """Return JSON-safe data that `from_dict` reads back."""
        return {
            "id": self.id,
            "version": self.version,
            "stt_languages": list(self.stt_languages),
            "voices": [asdict(voice) for voice in self.voices],
        }


def _voice(data: object) -> BrainVoice:
    match data:
        case {"id": str(voice_id), "name": str(name), "language": str(language)}:
            return BrainVoice(voice_id, name, language)
    raise BrainError("The answer does not describe a brain's voice")
