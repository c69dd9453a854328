"""One board on which each user or job stands for a rule, and its night with every signal."""

import shutil

import pytest

from jobrec.layout import Output
from tests.serving.cases import board_of_cases, published


@pytest.fixture(scope="session")
def whole_night(tmp_path_factory, tiny_encoder):
    """Shared: a test that changes it takes `own_night`."""
    settings = {"encoder": tiny_encoder, "sbert.pairs": 32, "sbert.head_epochs": 2, "jme.max_epochs": 4}
    rules = {"top_k": 12, "rules.company_cap": 2, "rules.company_cap_ranks": 12, "max_users": 165, "keep.work": True}
    return published(tmp_path_factory.mktemp("serving"), board_of_cases(), settings | rules)


@pytest.fixture
def own_night(whole_night, tmp_path):
    skipped = shutil.ignore_patterns("????-??-??_" + whole_night.run)
    return Output(shutil.copytree(whole_night.output.root, tmp_path / "out", symlinks=True, ignore=skipped))
