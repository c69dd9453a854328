import pytest

from tests.board.boards import Board


@pytest.fixture
def board(tmp_path):
    """Three events on two jobs, in folders whose names hold quotes, spaces and pattern characters."""
    return Board(tmp_path)
