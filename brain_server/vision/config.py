"""The `[sight]` table of the configuration."""

from dataclasses import dataclass
from typing import Any

from probatio import All, Msg

from ..config_rules import one_of, table


@dataclass(frozen=True)
class Recogniser:
    """A model's name for its features, and its limits on their cosine similarity."""

    name: str
    features: int
    stranger_below: float
    owner_from: float
    # So alike that a photo under a new name is more likely a mistake than a sibling.
    same_from: float
    notice: str | None = None
    # By how much of a face's doubt it must be still less alike, to be a stranger's.
    caution: float = 0


RECOGNISERS = {
    "dlib": Recogniser("dlib", 128, 0.928, 0.96, 0.97, caution=1),
    "insightface": Recogniser(
        "insightface",
        512,
        0.18,
        0.40,
        0.60,
        "InsightFace's weights are licensed for non-commercial research only.",
    ),
}


@dataclass(frozen=True)
class SightSettings:
    """Which face models to use."""

    recogniser: str = "dlib"


SIGHT_SCHEMA: dict[Any, Any] = {
    "sight": All(
        Msg(dict, "write it as [sight], in single brackets"),
        table("[sight]", {"recogniser": one_of((*RECOGNISERS, "none"))}),
        lambda options: SightSettings(**options),
    ),
}
