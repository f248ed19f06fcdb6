"""Files that only the brain's user may read."""

import os
import tempfile
from pathlib import Path


def write_private(file: Path, text: str) -> None:
    """Replace a file whole, or not at all. It has mode 600 from the start."""
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", dir=file.parent, prefix=file.name, delete_on_close=False
    ) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft)
        draft.close()
        Path(draft.name).replace(file)
