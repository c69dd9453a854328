"""Tuned transformers, each with the vectors of the texts that it has encoded. A text's key is a hash of its content."""

import hashlib
import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jobrec import durable
from jobrec.arrays import Floats, Keys
from jobrec.layout import Output

IN_USE_FILE = "transformer.txt"
# The newest pinned transformers stay, so that a rerun of a recent date has the input that it had.
KEPT = {"nightly": 1, "pinned": 2}
ABANDONED_SECONDS = 86_400


@dataclass(frozen=True)
class Stored:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def facts_file(self) -> Path:
        return self.folder / "tuning.json"

    @property
    def test_file(self) -> Path:
        """The held-out batch on which the base model's AUC was taken, as keys. Absent without one."""
        return self.folder / "held_out.npz"

    def facts(self) -> dict[str, Any]:
        return json.loads(self.facts_file.read_text(encoding="utf-8"))

    def add(self, keys: Keys, vectors: Floats) -> None:
        """Store one file of vectors. The keys are ascending, and their file comes last, marking the pair whole."""
        name = hashlib.sha256(keys.tobytes()).hexdigest()[:16]
        for kind, array in (("vectors", vectors.astype(np.float16)), ("keys", keys)):
            file = self.folder / f"{name}.{kind}.npy"
            draft = durable.draft_of(file)
            with draft.open("wb") as stream:
                np.save(stream, array)
            durable.put_in_place(draft, file)

    def open(self) -> "Vectors":
        files = sorted(self.folder.glob("*.keys.npy"), key=lambda file: (file.stat().st_mtime_ns, file.name))
        parts = [np.load(file) for file in files]
        keys, positions = np.unique(np.concatenate([np.empty(0, np.uint64), *parts]), return_index=True)
        vector_files = [file.with_name(file.name.replace(".keys.", ".vectors.")) for file in files]
        return Vectors(keys, positions, np.cumsum([0, *map(len, parts)]), vector_files)


@dataclass(frozen=True)
class Vectors:
    keys: Keys
    positions: NDArray[np.int64]
    """Of each key's vector, were the files laid end to end."""
    file_starts: NDArray[np.int64]
    files: list[Path]

    def read(self, keys: Keys) -> Floats:
        found = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        if (self.keys[found] != keys).any():
            raise LookupError("some texts have no stored vector")
        positions = self.positions[found]
        file_numbers = np.searchsorted(self.file_starts, positions, "right") - 1
        vectors = np.empty((len(keys), np.load(self.files[0], "r").shape[1]), np.float32)
        for number in np.unique(file_numbers):
            here = file_numbers == number
            vectors[here] = np.load(self.files[number], "r")[positions[here] - self.file_starts[number]]
        return vectors


def claim(output: Output, run_folder: Path, name: str) -> Stored:
    """Keep this transformer from being pruned for as long as the run's work folder is there."""
    durable.write_text(run_folder / IN_USE_FILE, name)
    return Stored(output.transformers / name)


def prune(output: Output) -> None:
    in_use = {file.read_text(encoding="utf-8") for file in output.work.glob(f"*/{IN_USE_FILE}")}
    for kind, kept in KEPT.items():
        for folder in sorted(output.transformers.glob(f"{kind}_*"), reverse=True)[kept:]:
            if folder.name not in in_use:
                shutil.rmtree(folder, ignore_errors=True)
    for draft in output.transformers.glob("draft_*"):
        if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
            shutil.rmtree(draft, ignore_errors=True)
