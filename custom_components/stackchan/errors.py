"""Errors that users read, in their own language."""

from homeassistant.exceptions import HomeAssistantError, ServiceValidationError

from .const import DOMAIN


def failure(key: str, **placeholders: object) -> HomeAssistantError:
    """Return the error for a sound request that could not be carried out."""
    return HomeAssistantError(
        translation_domain=DOMAIN,
        translation_key=key,
        translation_placeholders=_as_text(placeholders),
    )


def mistake(key: str, **placeholders: object) -> ServiceValidationError:
    """Return the error for a request that the user must change."""
    return ServiceValidationError(
        translation_domain=DOMAIN,
        translation_key=key,
        translation_placeholders=_as_text(placeholders),
    )


def _as_text(placeholders: dict[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in placeholders.items()}
