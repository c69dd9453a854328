"""Loads, tunes and saves the transformer."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Dense, Normalize, Transformer
from sentence_transformers.util import batch_to_device

from jobrec.device import training_device
from jobrec.errors import JobrecError, UnavailableError
from jobrec.progress import track
from jobrec.sbert.pairs import Batch
from jobrec.sbert.siamese import siamese_loss
from jobrec.settings.models import SbertSettings

NEGATIVE_WEIGHT = 4.0

transformers.logging.disable_progress_bar()
logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


def load_base(encoder: str, max_tokens: int) -> SentenceTransformer:
    """A model that is already on disk is used without asking the hub, so it cannot change between two nights."""
    device = str(training_device())
    try:
        model = SentenceTransformer(encoder, device=device, local_files_only=True)
    except (OSError, ValueError) as local_error:
        if Path(encoder).exists() or Path(encoder).is_absolute():
            raise JobrecError(f"The encoder {encoder} is not a SentenceTransformer folder: {local_error}") from None
        try:
            model = SentenceTransformer(encoder, device=device)
        except (OSError, ValueError, RuntimeError) as error:
            raise UnavailableError(
                f"The encoder {encoder} is not on this machine, and the model hub did not supply it ({error}). "
                "Check its name, or copy the model here and point the setting `encoder` to its folder."
            ) from None
    if isinstance(model[0], Transformer):  # A static model has no window.
        model.max_seq_length = min(max_tokens, model.max_seq_length or max_tokens)
    return model


def tune(
    model: SentenceTransformer, batches: Sequence[Batch], texts: Mapping[int, str], settings: SbertSettings
) -> list[float]:
    """Train the top layers. Freezing the rest, above all the word table, makes a step several times cheaper."""
    model.eval().requires_grad_(False)
    stacks = [module for module in model.modules() if isinstance(module, torch.nn.ModuleList)]
    tuned = max(stacks, key=len)[-settings.tuned_layers :] if stacks else model
    optimiser = torch.optim.AdamW(tuned.requires_grad_().parameters(), settings.learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, 0, len(batches))
    losses = []
    for batch in track(batches, "tuning the transformer"):
        vectors = _embed(model, [texts[text] for text in np.concatenate([batch.left, batch.right])])
        loss = siamese_loss(vectors[: len(batch.left)], vectors[len(batch.left) :], batch, NEGATIVE_WEIGHT)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tuned.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(round(loss.item(), 4))
    return losses


def _embed(model: SentenceTransformer, texts: Sequence[str]) -> torch.Tensor:
    """Texts of like length go together, so that little work is spent on padding."""
    order = np.argsort([len(text) for text in texts], kind="stable")
    parts = [
        model(batch_to_device(model.preprocess([texts[at] for at in part]), model.device))["sentence_embedding"]
        for part in np.array_split(order, 4)
        if len(part)
    ]
    return torch.cat(parts)[torch.from_numpy(np.argsort(order))]


def save_with_head(model: SentenceTransformer, dimensions: int, folder: Path) -> None:
    """Save the model with a head of the right shape, whose weights each night then replaces."""
    width = model.get_embedding_dimension() or dimensions
    model.append(Dense(width, min(dimensions, width), activation_function=None))
    model.append(Normalize())
    model.save(str(folder), create_model_card=False)
    del model[-1], model[-1]


def load_without_head(folder: Path) -> SentenceTransformer:
    model = SentenceTransformer(str(folder), device=str(training_device()), local_files_only=True)
    del model[-1], model[-1]
    return model
