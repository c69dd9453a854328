"""Writes that survive a crash whole, or not at all."""

import os
import uuid
from pathlib import Path


def sync(path: Path) -> None:
    """Wait until a file's bytes, or a folder's names, are on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.draft-{uuid.uuid4().hex[:8]}")


def put_in_place(draft: Path, path: Path) -> None:
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def write_text(path: Path, text: str) -> None:
    draft = draft_of(path)
    try:
        draft.write_text(text, encoding="utf-8")
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)
