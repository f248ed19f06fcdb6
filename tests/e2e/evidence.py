"""What a real Home Assistant leaves behind: its log and its recorder."""

import re
import sqlite3
from contextlib import closing

RECORD_START = re.compile(r"^(?=\d{4}-\d\d-\d\d \d\d:\d\d)", re.MULTILINE)
# Home Assistant says this of every custom integration.
UNTESTED = "has not been tested by Home Assistant"
# And this on a machine without an optional library for its own cameras.
NO_TURBOJPEG = "Error loading libturbojpeg"


def complaints(log):
    """Return every error, and every warning that involves the integration.

    Blocking calls and deprecated uses are warnings that name it.
    """
    return [
        record
        for record in RECORD_START.split(log.read_text())
        if (
            re.match(r"\S+ \S+ (ERROR|CRITICAL) ", record)
            and NO_TURBOJPEG not in record
        )
        or (
            re.match(r"\S+ \S+ WARNING ", record)
            and "stackchan" in record
            and UNTESTED not in record
        )
    ]


def recorded_states(hass):
    """Return the recorder's rows as (entity id, state, attributes)."""
    uri = (hass.config / "home-assistant_v2.db").as_uri()
    with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as database:
        return database.execute(
            "SELECT states_meta.entity_id, state, shared_attrs FROM states"
            " JOIN states_meta USING (metadata_id)"
            " LEFT JOIN state_attributes USING (attributes_id)"
        ).fetchall()
