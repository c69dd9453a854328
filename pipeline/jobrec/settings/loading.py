"""Reads a board's `jobrec.toml`, and `--set` overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from jobrec.errors import JobrecError
from jobrec.settings.model import Settings


def load_settings(board: Path, overrides: Sequence[str] = ()) -> Settings:
    if not board.is_dir():
        raise JobrecError(f"The board {board} is not a folder.")
    file = board / "jobrec.toml"
    values: dict[str, Any] = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
    for override in overrides:
        key, _, text = override.partition("=")
        *sections, name = key.split(".")
        section = values
        for part in sections:
            section = section.setdefault(part, {})
        try:
            section[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            section[name] = text
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise JobrecError(str(error)) from None
