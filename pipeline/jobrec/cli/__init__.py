"""The `jobrec` command. Each command imports its work when called, so that `--help` answers at once."""

import logging
import os
import sys

from jobrec.cli import check, demo, evaluate, night, serving, upkeep  # noqa: F401  (an import registers commands)
from jobrec.cli.options import app
from jobrec.errors import JobrecError


def main() -> None:
    os.umask(os.umask(0) | 0o007)
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log = logging.getLogger("jobrec")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="jobrec")
    except JobrecError as error:
        print(f"jobrec: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
