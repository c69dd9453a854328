"""Fixtures for all tests. Heavy imports wait until a fixture is used."""

from datetime import date

import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a real SentenceTransformer, 64 wide, for the setting `encoder`."""
    from benchmarks.tiny_encoder import build_tiny_encoder

    return build_tiny_encoder(tmp_path_factory.mktemp("tiny_encoder"))


@pytest.fixture(scope="session")
def small_board_date():
    """The day at whose start the log of `small_board` ends."""
    return date(2026, 3, 2)


@pytest.fixture(scope="session")
def small_board(tmp_path_factory, small_board_date):
    """A generated board in CSV, without jobrec.toml. All tests share it: copy it before changing it."""
    from jobrec.demo import generate_board

    folder = tmp_path_factory.mktemp("small_board")
    generate_board(folder, users=200, jobs=300, days=35, end=small_board_date, file_format="csv")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    yield folder
    assert {file: file.read_bytes() for file in folder.iterdir()} == before, "a test changed the shared board"
