"""Building blocks of the config file's schema, whose errors name the fix."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import probatio


@dataclass(frozen=True)
class EngineKind:
    """The keys of one engine's entries, and the value that an entry becomes."""

    build: Callable[..., object]
    options: dict[Any, Any]


def refuse(reason: str) -> Callable[[object], NoReturn]:
    """Return a validator that accepts nothing."""

    def reject(_value: object) -> NoReturn:
        raise probatio.Invalid(reason)

    return reject


def table(heading: str, options: dict[Any, Any]) -> probatio.Schema:
    """Return a schema that answers an unknown key with the known ones."""
    known = ", ".join(map(str, options))
    unknown = refuse(f"no such key; the keys of {heading} are {known}")
    return probatio.Schema({**options, str: unknown})


def role(name: str, engines: Mapping[str, EngineKind]) -> object:
    """Return the validator of a list of entries. A bare `url` means `openai`."""
    fix = "write engine = " + " or ".join(f'"{engine}"' for engine in engines)

    def entry(value: dict[str, Any]) -> object:
        engine = value.get("engine", "openai" if "url" in value else None)
        if not isinstance(engine, str) or engine not in engines:
            problem = "missing" if engine is None else "no such engine"
            raise probatio.Invalid(f"{problem}; {fix}", path=["engine"])
        kind = engines[engine]
        options = table(f"[[{name}]]", {"engine": str, **kind.options})(value)
        options.pop("engine", None)
        return kind.build(**options)

    return probatio.All(
        probatio.Msg([dict], f"start each entry with [[{name}]], in double brackets"),
        [entry],
    )
