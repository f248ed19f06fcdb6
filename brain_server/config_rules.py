"""Building blocks of the config file's schema, whose errors name the fix."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

import probatio
from probatio import All, Length, Match, Msg

from .errors import StartupError
from .extras import install_command

TEXT = Msg(All(str, Length(min=1)), "use a name in quotes")
HTTP_URL = Msg(
    Match(r"https?://[^\s/?#@]+(/[^\s?#]*)?\Z"),
    'use the address up to the route, such as "http://gpu-box:8000/v1"',
)
_KEY = Msg(Match(r"[!-~]+\Z"), "use the key alone, in quotes and without spaces")
KEYS = {"api_key": _KEY, "api_key_env": TEXT}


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

    every_key = [
        "engine",
        *(str(key) for kind in engines.values() for key in kind.options),
    ]

    def entry(value: dict[str, Any]) -> object:
        engine = value.get("engine", "openai" if "url" in value else None)
        if not isinstance(engine, str) or engine not in engines:
            if engine is None:  # A misspelt `url` or `engine` is the likelier mistake.
                table(f"[[{name}]]", dict.fromkeys(every_key, object))(value)
            problem = "missing" if engine is None else "no such engine"
            raise probatio.Invalid(f"{problem}; {fix}", path=["engine"])
        kind = engines[engine]
        options = table(f"[[{name}]]", {"engine": str, **kind.options})(value)
        options.pop("engine", None)
        return kind.build(**options)

    return entries(name, entry)


def entries(name: str, entry: Callable[[dict[str, Any]], object]) -> object:
    """Return the validator of a list of tables, which becomes a tuple."""
    return All(
        Msg([dict], f"start each entry with [[{name}]], in double brackets"),
        [entry],
        probatio.Coerce(tuple),
    )


def needed(key: str, example: str) -> probatio.Required:
    """Return a required key whose absence is answered with an example."""
    return probatio.Required(
        key, msg=f'missing; write, for example, {key} = "{example}"'
    )


def one_of(choices: tuple[str, ...]) -> probatio.In:
    """Return a validator that names the choices."""
    return probatio.In(choices, msg=f"use one of {', '.join(choices)}")


def seconds(most: int) -> object:
    """Return the validator of a time-out."""
    return Msg(
        All(probatio.Any(int, float), probatio.Range(min=0.1, max=most)),
        f"use a number of seconds from 0.1 to {most}",
    )


def with_key(options: dict[str, Any], *, required: bool = False) -> dict[str, Any]:
    """Return an entry's options with `api_key_env` turned into `api_key`."""
    options = dict(options)
    if variable := options.pop("api_key_env", None):
        try:
            options["api_key"] = _KEY(os.environ.get(variable, "").strip())
        except probatio.Invalid as error:
            reason = "that environment variable holds no key; set it, or use api_key"
            raise probatio.Invalid(reason, path=["api_key_env"]) from error
    if required and "api_key" not in options:
        raise probatio.Invalid("missing; set it or api_key_env", path=["api_key"])
    return options


def require_extra(module: str, extra: str) -> None:
    """Refuse an engine whose library is not installed."""
    if not find_spec(module):
        reason = f"not installed; run {install_command(extra)}"
        raise probatio.Invalid(reason, path=["engine"])


def describe(mistake: probatio.Invalid) -> str:
    """Return a mistake's key and message."""
    key = "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}" for step in mistake.path
    )
    return f"{key.removeprefix('.')}: {mistake.msg}"


def read_text(path: Path) -> str:
    """Read a file that the user wrote, or raise `StartupError`."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise StartupError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise StartupError(f"{path} is not UTF-8: save it as UTF-8") from error
