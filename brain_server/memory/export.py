"""Everything in the memory file, as JSON that a person can read."""

import json
from datetime import date

from .database import Db
from .statements import Standing

FORMAT_VERSION = 1
_ISO = "strftime('%Y-%m-%dT%H:%M:%SZ', {}, 'unixepoch')"
_DATE = f"date({{}} + {date(1970, 1, 1).toordinal() * -1} + 2440587.5)"
_STANDINGS = json.dumps([standing.name.lower() for standing in Standing])
_SECTIONS = {
    "facts": f"""SELECT json_object('id', id, 'person', person, 'text', text,
        'kind', kind, 'standing', json_extract('{_STANDINGS}', '$[' || standing || ']'),
        'said_on', {_DATE.format("day")}, 'due', {_DATE.format("due")},
        'heat', heat, 'last_used', {_ISO.format("touched")}, 'evidence', json((
            SELECT json_group_array(exchange) FROM evidence WHERE fact = id)))
        FROM facts ORDER BY id""",  # noqa: S608 - constants
    "summaries": f"""SELECT json_object('robot', thread, 'until', {_DATE.format("day")},
        'text', text) FROM summaries ORDER BY last_seq""",  # noqa: S608 - constants
    "turns": f"""SELECT json_object('space', space, 'id', id, 'exchange', exchange,
        'robot', thread, 'speaker', speaker, 'text', text, 'at', {_ISO.format("at")})
        FROM turns ORDER BY seq""",  # noqa: S608 - constants
    "usage": """SELECT json_object('day', day, 'role', role, 'model', model,
        'requests', requests, 'input_tokens', input_tokens,
        'cached_tokens', cached_tokens, 'output_tokens', output_tokens)
        FROM usage ORDER BY day, role, model""",
    "state": """SELECT json_object('name', name, 'version', version,
        'value', json(value)) FROM state ORDER BY name""",
}


def export(db: Db) -> bytearray:
    """Return the document. SQLite writes the items, so no objects pile up."""
    body = bytearray(b'{"version": %d' % FORMAT_VERSION)
    for name, query in _SECTIONS.items():
        body += f',\n"{name}": ['.encode()
        for count, (item,) in enumerate(db.execute(query)):
            body += f"{',' if count else ''}\n{item}".encode()
        body += b"]"
    body += b"}\n"
    return body
