"""A Python environment with Airflow and what Airflow requires, linked from this one rather than downloaded."""

import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement


def required_by(name):
    seen, waiting = set(), [(name, "")]
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        for requirement in map(Requirement, distribution(wanted[0]).requires or ()):
            if requirement.marker is None or requirement.marker.evaluate({"extra": wanted[1]}):
                waiting += [(requirement.name, extra) for extra in ("", *requirement.extras)]
    return [distribution(name) for name in {name for name, _ in seen}]


def airflow_alone(folder):
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for installed in required_by("apache-airflow"):
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(installed.locate_file(top))
    return folder / "bin" / "python"
