"""A real but tiny Sentence-BERT with random weights, built without a download, for tests and scale runs."""

import re
import string
import tempfile
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from transformers import BertConfig, BertModel, BertTokenizer

from jobrec.demo import words

WIDTH = 64


def vocabulary() -> dict[str, int]:
    """The generator's words, and single characters for spelling any others."""
    text = Path(words.__file__).read_text(encoding="utf-8").lower() + " you will and pay from 月給万円"
    kana = "".join(map(chr, range(ord("ぁ"), ord("ー") + 1)))
    characters = sorted(set(text + kana + string.ascii_lowercase + string.digits + string.punctuation) - set(" \n"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{each}" for each in characters)]
    tokens += sorted(set(re.findall("[a-z]{2,}", text)))
    return {token: number for number, token in enumerate(tokens)}


def build_tiny_encoder(folder: Path, seed: int = 0) -> Path:
    tokens = vocabulary()
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=WIDTH,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=2 * WIDTH,
        max_position_embeddings=128,
    )
    with tempfile.TemporaryDirectory() as plain_bert, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        BertModel(config).save_pretrained(plain_bert)
        BertTokenizer(vocab=tokens, strip_accents=False, model_max_length=128).save_pretrained(plain_bert)
        # A folder without modules.json gets mean pooling.
        SentenceTransformer(plain_bert, device="cpu").save(str(folder), create_model_card=False)
    return folder


def build_word_encoder(folder: Path, width: int = 384) -> Path:
    """The mean of random word vectors. It costs next to nothing, yet its output is as wide as the default encoder's."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        table = StaticEmbedding(BertTokenizer(vocab=vocabulary(), strip_accents=False), embedding_dim=width)
    SentenceTransformer(modules=[table], device="cpu").save(str(folder), create_model_card=False)
    return folder
