"""Where the DAG, the queries and the suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# The wheel carries these folders inside the package; a checkout has them at its top level.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1]

DAGS = _ROOT / "dags"
EXPECTATIONS = _ROOT / "expectations"
SQL = _ROOT / "sql"
