"""Write a file that must never be found half written."""

import secrets
from pathlib import Path


def write_whole(path: Path, text: str) -> None:
    """All of it or none of it, whenever the program is stopped."""
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        draft.write_bytes(text.encode("utf-8", "replace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
