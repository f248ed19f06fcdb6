"""Repair issues that last for as long as their cause."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir

from .const import DOMAIN

ERRORS = frozenset({"memory_unusable"})


def set_issue(
    hass: HomeAssistant, key: str, subject: str, *, present: bool, **details: str
) -> None:
    """Open or close the issue of a kind about one robot or brain."""
    issue_id = f"{key}_{subject}"
    if not present:
        ir.async_delete_issue(hass, DOMAIN, issue_id)
        return
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        is_fixable=False,
        severity=ir.IssueSeverity.ERROR if key in ERRORS else ir.IssueSeverity.WARNING,
        translation_key=key,
        translation_placeholders=details,
    )
