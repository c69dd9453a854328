"""The demo: one night of the real DAG on a generated board, and a look at what it published."""

import json
import re
import shlex
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from jobrec.database import query_text
from jobrec.demo.board import generate_board
from jobrec.demo.local_airflow import DAG_ID, LocalAirflow
from jobrec.errors import JobrecError
from jobrec.layout import Output

SETTINGS = """\
top_k = 20

[sbert]
pairs = 256  # a quarter of the usual tuning, to keep the demo short
"""
QUERY_TO_TRY = (
    "select title, company, count(*) as lists from recommendations join jobs using (run_date, job_id) "
    "where rank <= 5 group by all order by lists desc limit 10"
)
# What `jobrec` logs: a time of day, then the message.
PROGRESS = re.compile(r"\d\d:\d\d:\d\d .*")


def write_demo_board(folder: Path) -> Path:
    """A board whose log ends today. Settings that someone has edited are kept."""
    generate_board(folder, users=400, jobs=500, days=35, end=datetime.now(UTC).date(), file_format="csv")
    settings = folder / "jobrec.toml"
    if not settings.exists():
        settings.write_text(SETTINGS, encoding="utf-8")
    return folder


def run_dag_once(airflow: LocalAirflow) -> None:
    """Run the DAG without a scheduler, and pass on jobrec's own lines from Airflow's log."""
    airflow.prepare()
    with airflow.started("dag", "dags", "test", DAG_ID) as process, airflow.log("dag").open("rb") as log:
        ended = False
        while not ended:
            time.sleep(0.5)
            ended = process.poll() is not None
            for line in log.read().decode(errors="replace").splitlines():
                if PROGRESS.match(line) or line.startswith("jobrec: "):
                    print(line, flush=True)
    if process.returncode:
        raise JobrecError(f"The DAG failed: see {airflow.log('dag')}.")


def show_one_user(board: Path, output: Output) -> None:
    with duckdb.connect(output.database, read_only=True) as database:
        database.execute("set variable board = ?", [str(board)])
        [(user,)] = database.sql(query_text("demo/user")).fetchall()
        database.execute("set variable user_id = ?", [user])
        for heading, query in (f"What user {user} did last", "demo/history"), ("Their list for today", "demo/list"):
            print(f"\n{heading}:")
            database.sql(query_text(query)).show(max_width=120)
    path = json.dumps(str(output.database), ensure_ascii=False)
    script = f'import duckdb; duckdb.connect({path}).sql("{QUERY_TO_TRY}").show()'
    print(f"The night's report is in {output.root / 'reports'}.")
    print(f"The lists are in {output.database}, for any DuckDB client. To see the most recommended jobs:\n")
    print(f"  {shlex.join([sys.executable, '-c', script])}\n")
