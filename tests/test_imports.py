"""Imports point one way, and a task pays only for those that it needs."""

import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import jobrec
from jobrec.plan import STAGES

HEAVY = {"torch", "sentence_transformers", "lightgbm", "sklearn", "great_expectations", "matplotlib", "numba"}
ALWAYS_NEEDED = {
    "great_expectations": ["validate", "gate"],
    "numba": ["tune_sbert", "tune_head", "train_jme", "rehearse", "score", "job_lists"],
}


def test_no_two_packages_import_each_other():
    root, imports = Path(jobrec.__file__).parent, {}
    for file in root.rglob("*.py"):
        package = file.relative_to(root).parts[0].removesuffix(".py")
        found = re.findall(r"(?:from|import) jobrec(?:\.(\w+)| import (.+))", file.read_text(encoding="utf-8"))
        named = [name for dotted, listed in found for name in (dotted or listed).split(", ")]
        imports.setdefault(package, set()).update(set(named) - {package})
    order = list(TopologicalSorter(imports).static_order())  # It raises on a cycle.
    assert order.index("topk") < order.index("signals") < order.index("blend") < order.index("stages")


@pytest.mark.parametrize("stage", [stage for stage in STAGES if stage != "encode_jobs"])
def test_a_stage_starts_without_the_libraries_that_it_may_not_need(stage):
    code = f"import sys, jobrec.cli, jobrec.runner, jobrec.stages.{stage}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert HEAVY & set(loaded) == {library for library, stages in ALWAYS_NEEDED.items() if stage in stages}
