import importlib.util

import pytest

from jobrec.resources import DAGS


@pytest.fixture
def load_dag(tmp_path, tmp_path_factory, monkeypatch):
    """Parse the DAG file for a board with the given jobrec.toml, and return it as a module."""
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path_factory.getbasetemp() / "airflow"))
    monkeypatch.setenv("JOBREC_BOARD", str(tmp_path))
    monkeypatch.setenv("JOBREC_OUTPUT", str(tmp_path / "out"))

    def load(settings=None):
        if settings is not None:
            (tmp_path / "jobrec.toml").write_bytes(settings.encode() if isinstance(settings, str) else settings)
        spec = importlib.util.spec_from_file_location("jobrec_nightly", DAGS / "jobrec_nightly.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
