import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding

from jobrec.arrays import unit_rows
from jobrec.errors import JobrecError
from jobrec.sbert import encoding, transformer
from jobrec.sbert.encoding import encode
from jobrec.settings import Settings

TEXTS = [
    "https://example.com/job.png",
    "Nurse",
    "Night nurse. Leeds",
    "Day chef. York",
    "病院の看護師",
    "Driver of a truck. " * 100,
    "Chef",
]


@pytest.fixture(scope="module")
def model():
    return transformer.load_base(Settings().encoder, 128)


def cosines(left, right):
    return (unit_rows(left) * unit_rows(right)).sum(axis=1)


def test_vectors_are_close_to_the_librarys_and_the_model_is_left_as_it_was(model):
    before, threads = model.encode(TEXTS), torch.get_num_threads()
    assert cosines(encode(model, TEXTS), before).min() > 0.995
    assert np.array_equal(model.encode(TEXTS), before)
    assert torch.get_num_threads() == threads


def test_a_vector_does_not_depend_on_the_texts_beside_it(model, monkeypatch):
    together = encode(model, TEXTS * 3)[: len(TEXTS)]
    monkeypatch.setattr(encoding, "TEXTS_AT_ONCE", 1)
    np.testing.assert_allclose(encode(model, TEXTS), together, atol=1e-6)


def test_a_models_own_prompt_and_padding_side_are_honoured(tiny_encoder):
    model = SentenceTransformer(str(tiny_encoder), prompts={"job": "a job as a welder: "}, default_prompt_name="job")
    expected = np.concatenate([model.encode([text]) for text in TEXTS])
    model.tokenizer.padding_side = "left"
    assert cosines(encode(model, TEXTS), expected).min() > 0.9999


def test_a_model_without_a_transformer_is_run_as_it_comes(tiny_encoder):
    tokenizer = SentenceTransformer(str(tiny_encoder)).tokenizer
    model = SentenceTransformer(modules=[StaticEmbedding(tokenizer, embedding_dim=8)])
    assert np.array_equal(encode(model, TEXTS), model.encode(TEXTS))


def test_weights_that_are_not_numbers_are_refused(tiny_encoder):
    model = SentenceTransformer(str(tiny_encoder))
    next(layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)).weight.data[0, 0] = np.nan
    with pytest.raises(JobrecError, match="not numbers"):
        encode(model, TEXTS)
