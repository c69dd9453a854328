"""The dense head on the transformer's stored output. It is cheap enough to tune every night, on all pairs."""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file

from jobrec.arrays import ROWS_AT_ONCE, Floats, columns, load, save_rows, unit_rows
from jobrec.database import Database
from jobrec.device import training_device
from jobrec.errors import JobrecError
from jobrec.progress import track
from jobrec.sbert.pairs import Pairs
from jobrec.sbert.siamese import siamese_loss
from jobrec.sbert.store import Vectors
from jobrec.settings.models import SbertSettings
from jobrec.signals.sbert import Sbert

PAIRS_PER_STEP, DRAWN_PER_STEP = 512, 128
LEARNING_RATE = 4e-3
NEGATIVE_WEIGHT = 30.0
WHITENING = 0.5
COLLAPSED = 1e-4


class Head(NamedTuple):
    weight: Floats
    bias: Floats

    def apply(self, vectors: Floats) -> Floats:
        return unit_rows(vectors @ self.weight.T + self.bias)


def fit_head(pairs: Pairs, vectors: Floats, settings: SbertSettings) -> tuple[Head, list[float]]:
    """Start from whitened principal components, then tune. `vectors` are those of `pairs.keys`."""
    sample = vectors[pairs.sample].astype(np.float64)
    centre = sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample - centre).T @ (sample - centre) / len(sample))
    if len(sample) > 10 and variances.sum() < COLLAPSED**2 * (centre @ centre):
        raise JobrecError("The text model gives all jobs nearly the same vector. Lower sbert.learning_rate.")
    # The floor keeps noise from being blown up where there are fewer texts than dimensions.
    whitening = (axes * (variances + 0.01 * variances.mean() + 1e-12) ** -WHITENING).T[::-1]

    device = training_device()
    inputs = torch.from_numpy((vectors - centre.astype(np.float32)) @ whitening.T.astype(np.float32)).to(device)
    weight = torch.eye(min(settings.dimensions, len(centre)), len(centre), device=device, requires_grad=True)
    optimiser = torch.optim.Adam([weight], LEARNING_RATE, fused=True)
    # Without pairs nothing is learned, and a few pairs are soon learned by heart.
    steps = settings.head_epochs * len(pairs.training) // PAIRS_PER_STEP
    steps = min(max(steps, settings.head_epochs), max(1000, len(pairs.training) // PAIRS_PER_STEP))
    losses = []
    for batch in pairs.batches(steps, PAIRS_PER_STEP, DRAWN_PER_STEP):
        loss = siamese_loss(inputs[batch.left] @ weight.T, inputs[batch.right] @ weight.T, batch, NEGATIVE_WEIGHT)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(round(loss.item(), 4))
    whole = weight.detach().cpu().numpy() @ whitening
    return Head(whole.astype(np.float32), (-whole @ centre).astype(np.float32)), losses


def place_jobs(database: Database, head: Head, vectors: Vectors, folder: Path) -> Sbert:
    """Write every job's vector into a file, a part at a time, and open the result."""
    keys, has_text = columns(database.query("index/job_text_keys"))
    folder.mkdir()

    def placed(start: int) -> Floats:
        with_text = has_text[start : start + ROWS_AT_ONCE]
        part = np.zeros((len(with_text), len(head.bias)), np.float32)
        part[with_text] = head.apply(vectors.read(keys[start : start + ROWS_AT_ONCE][with_text]))
        return part

    starts = track(range(0, len(keys), ROWS_AT_ONCE), "placing jobs")
    save_rows(folder / "jobs.npy", (len(keys), len(head.bias)), map(placed, starts))
    np.save(folder / "has_text.npy", has_text)
    return load(Sbert, folder)


def save_encoder(transformer: Path, head: Head, folder: Path) -> None:
    """Make the night's SentenceTransformer: links to the transformer's files, and this head."""
    shutil.copytree(transformer, folder, copy_function=os.link)
    dense = json.loads((folder / "modules.json").read_text(encoding="utf-8"))[-2]
    file = folder / dense["path"] / "model.safetensors"
    file.unlink()
    save_file({"linear.weight": np.ascontiguousarray(head.weight), "linear.bias": head.bias}, file)
