"""Reads a board's `jobrec.toml`, and `--set` overrides."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from jobrec.errors import JobrecError
from jobrec.settings.model import Settings
from jobrec.spelling import suggestion

FILE_NAME = "jobrec.toml"
SYNTAX_HINTS = {
    "[\xa0\u3000]": "That line has a no-break or full-width space: type a plain one.",
    "[“”‘’]": 'Use straight quotes: "text".',
    r'"[^"]*\\': r"Put text with a backslash in single quotes: 'logs\events.csv'.",
    r"(?i)=\s*(true|false|yes|no)\s*$": "Write true or false, in lower case.",
    r"""=\s*[^\s\d"'\[{]""": 'Put text in quotes: key = "text".',
    r"^[^=\[]*:": 'Write key = "value".',
}

Values = dict[str, Any]


def load_settings(board: Path, overrides: Sequence[str] = ()) -> Settings:
    if not board.is_dir():
        raise JobrecError(f"The board {board} is not a folder.")
    file = _find_file(board)
    values = _read(file) if file else {}
    for override in overrides:
        _merge(values, _parse_override(override))
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        origin = " or ".join(([str(file)] if file else []) + (["--set"] if overrides else []))
        raise JobrecError("\n  ".join([f"Wrong settings in {origin}:", *map(_explain, error.errors())])) from None


def _find_file(board: Path) -> Path | None:
    if (board / FILE_NAME).exists():
        return board / FILE_NAME
    # Notepad adds .txt, and Windows hides it. Running on defaults instead would go unnoticed.
    for file in board.iterdir():
        if re.fullmatch(r"(?i)jobrec\.(toml(\.txt|\.toml)?|ya?ml|ini)", file.name):
            raise JobrecError(f"{file} would not be read: settings go in a TOML file named exactly {FILE_NAME}.")
    return None


def _read(file: Path) -> Values:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise JobrecError(f"{file} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise JobrecError(f"Cannot read {file}: {error.strerror}.") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
        hint = next((hint for sign, hint in SYNTAX_HINTS.items() if re.search(sign, line)), "")
        raise JobrecError(f"{file} is not valid TOML: {error}. {hint}".strip()) from None


def _parse_override(override: str) -> Values:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not key or not equals:
        raise JobrecError(f"--set {override}: write KEY=VALUE, such as top_k=50 or input.encoding=cp932.")
    value: Any = text
    with suppress(tomllib.TOMLDecodeError):
        value = tomllib.loads(f"value = {text}")["value"] if text.startswith(tuple("\"'[{")) else text
    field = dict(_all_fields(Settings)).get(key)
    if field and get_origin(field.annotation) is tuple and isinstance(value, str):  # The shell takes quotes away.
        value = [item.strip() for item in value.strip("[]").split(",") if item.strip()]
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def _merge(values: Values, override: Values) -> None:
    for key, value in override.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            _merge(values[key], value)
        else:
            values[key] = value


def _all_fields(model: type[BaseModel], above: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        yield above + name, field
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from _all_fields(field.annotation, f"{above}{name}.")


def _explain(error: Mapping[str, Any]) -> str:
    *above, name = parts = [str(part) for part in error["loc"]] or [""]
    key = ".".join(parts)
    if error["type"] == "model_type":
        return f"{key} is a section: write [{key}] and its settings below it."
    if error["type"] != "extra_forbidden":
        return f"{key}: {error['msg'].removeprefix('Value error, ')}."
    keys = [known.rpartition(".")[::2] for known, _ in _all_fields(Settings)]
    near = suggestion(name, [last for section, last in keys if section == ".".join(above)])
    if sections := [section for section, last in keys if last == name]:
        near = f" It belongs under [{sections[0]}]." if sections[0] else " It belongs above the first [section]."
    return f"{key} is not a setting.{near}"
