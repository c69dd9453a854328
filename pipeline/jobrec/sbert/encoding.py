"""Runs texts through a transformer: on a CPU in bytes, and without padding."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor

from jobrec.arrays import Floats, Longs
from jobrec.batches import side_by_side
from jobrec.errors import JobrecError
from jobrec.progress import track
from jobrec.topk.exact import NOT_FINITE
from jobrec.topk.products import ByteLayer
from jobrec.topk.sieve import INSTRUCTIONS

TEXTS_AT_ONCE = 8192
TOKENS_PER_BATCH = 1024
NOT_NUMBERS = "The encoder gave vectors that are not numbers. Check the setting `encoder`."


def encode(model: SentenceTransformer, texts: Sequence[str]) -> Floats:
    """The model's output. On a CPU, a text's vector does not depend on the texts beside it."""
    starts = range(0, len(texts), TEXTS_AT_ONCE)
    chunks = (list(texts[start : start + TEXTS_AT_ONCE]) for start in track(starts, "encoding"))
    if model.device.type == "cpu" and "attention_mask" in model.preprocess([""]):
        with _in_bytes(model.eval()), _one_thread_a_batch():
            vectors = np.concatenate([_encode_unpadded(model, chunk) for chunk in chunks])
    else:
        vectors = np.concatenate([model.encode(chunk, show_progress_bar=False) for chunk in chunks])
    if not np.isfinite(vectors).all():
        raise JobrecError(NOT_NUMBERS)
    return vectors


def _encode_unpadded(model: SentenceTransformer, texts: list[str]) -> Floats:
    """A batch holds texts with the same number of tokens."""
    features = model.preprocess(texts, prompt=model.prompts.get(model.default_prompt_name or ""))
    is_token = features["attention_mask"].bool()
    lengths = is_token.sum(dim=1).numpy()

    def embed(batch: Longs) -> Floats:
        def unpadded(value: Any) -> Any:
            is_per_token = isinstance(value, Tensor) and value.shape == is_token.shape
            return value[batch][is_token[batch]].view(len(batch), -1) if is_per_token else value

        with torch.inference_mode():
            output = model({name: unpadded(value) for name, value in features.items()})
        return _as_array(output["sentence_embedding"])

    batches = []
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        batches += np.array_split(alike, -(-len(alike) // max(TOKENS_PER_BATCH // max(length, 1), 1)))
    vectors = np.concatenate(list(side_by_side(embed, batches)))
    return vectors[np.argsort(np.concatenate(batches)), : model.truncate_dim]


@contextmanager
def _one_thread_a_batch() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def _in_bytes(model: SentenceTransformer) -> Iterator[None]:
    """Have the transformer's linear layers multiply bytes for a while. Their weights stay as they are."""
    layers = [layer for layer in model[0].modules() if type(layer) is torch.nn.Linear and INSTRUCTIONS != "plain"]
    try:
        for layer in layers:
            bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias
            vars(layer)["forward"] = partial(_forward, ByteLayer(_as_array(layer.weight), _as_array(bias)))
        yield
    except ValueError as error:
        if str(error) == NOT_FINITE:
            raise JobrecError(NOT_NUMBERS) from None
        raise
    finally:
        for layer in layers:
            vars(layer).pop("forward", None)


def _forward(layer: ByteLayer, inputs: Tensor) -> Tensor:
    outputs = torch.from_numpy(layer(_as_array(inputs.flatten(0, -2))))
    return outputs.to(inputs.dtype).contiguous().view(*inputs.shape[:-1], -1)


def _as_array(tensor: Tensor) -> Floats:
    return tensor.detach().float().numpy()
