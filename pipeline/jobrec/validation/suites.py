"""Runs the suite files of some folders on the tables that they are named after."""

import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from great_expectations.core import ExpectationValidationResult
from great_expectations.core.batch import Batch
from great_expectations.execution_engine.sqlalchemy_batch_data import SqlAlchemyBatchData
from great_expectations.execution_engine.sqlalchemy_execution_engine import SqlAlchemyExecutionEngine
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.validator.validator import Validator
from sqlalchemy.dialects import postgresql

from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.progress import log
from jobrec.spelling import suggestion
from jobrec.validation.dialect import engine_on
from jobrec.validation.results import Result, SuitesFailedError, describe
from jobrec.validation.suite_files import read_suite

POSITION = "row_position"
COUNTS_ONLY = {"result_format": "BOOLEAN_ONLY"}
WITH_POSITIONS = {
    "result_format": "SUMMARY",
    "unexpected_index_column_names": [POSITION],
    "partial_unexpected_count": 5,
}
# These are raised before any row is read. Other errors can quote a value.
ERROR_WITHOUT_VALUES = re.compile(r"(Binder|Parser|Catalog|Out of Memory) Error: [^\n\\]*|The column .* does not exist")

# Its log quotes values too.
logging.getLogger("great_expectations").setLevel(logging.CRITICAL + 1)


class QuietValidator(Validator):
    def _determine_progress_bars(self) -> bool:
        return False


def run_suites(
    folders: Path | Sequence[Path],
    tables: Mapping[str, Path | Sequence[Path]],
    parameters: Mapping[str, object] | None = None,
    database: Database | None = None,
) -> list[Result]:
    """Run each `TABLE.json` or `TABLE.anything.json`. Raises `SuitesFailedError` if a critical expectation fails.

    A suite reads `parameters` as `{"$PARAMETER": name}`. Give a `database` to bound memory, or to show more views
    to a suite's own queries; `tables` become views in it.
    """
    folders = [folders] if isinstance(folders, Path) else folders
    results: list[Result] = []
    with nullcontext(database) if database else Database() as database:
        for table, files in tables.items():
            database.view(table, files)
        for file in (file for folder in folders for file in sorted(folder.glob("*.[jJ][sS][oO][nN]"))):
            table = file.name.partition(".")[0].lower()
            if not table:  # A hidden file.
                continue
            if table not in tables:
                raise JobrecError(f"{file} is named after no table.{suggestion(table, tables)}")
            results += _run_suite(database, table, file, dict(parameters or {}))
    failures = [result for result in results if not result["success"]]
    if any(result["severity"] == "critical" for result in failures):
        raise SuitesFailedError(results)
    for result in failures:
        log.warning("Warning: %s", describe(result))
    return results


def _run_suite(database: Database, table: str, file: Path, parameters: dict[str, object]) -> list[Result]:
    results = []
    for outcome in _validate(database, table, read_suite(file, parameters), COUNTS_ONLY):
        configuration = outcome.expectation_config
        assert configuration is not None
        _raise_if_broken(outcome, file)
        details = {} if outcome.success else _details(database, table, configuration)
        observed = details.get("observed_value")
        results.append(
            Result(
                table=table,
                expectation=configuration.type,
                column=configuration.kwargs.get("column"),
                description=configuration.description,
                severity=configuration.severity.value,
                success=bool(outcome.success),
                unexpected_count=details.get("unexpected_count"),
                observed=observed if isinstance(observed, int | float) else None,
                rows=sorted(row[POSITION] for row in details.get("partial_unexpected_index_list") or []),
            )
        )
    return results


def _details(database: Database, table: str, configuration: ExpectationConfiguration) -> dict[str, Any]:
    """Run a failed expectation again, so that a night that passes does not pay for finding rows."""
    if not configuration.type.startswith("expect_table_"):
        database.connection.view(table).project(f"*, row_number() over () as {POSITION}").create_view("numbered")
        table = "numbered"
    [outcome] = _validate(database, table, [configuration], WITH_POSITIONS)
    return outcome.result


def _validate(
    database: Database, table: str, configurations: list[ExpectationConfiguration], result_format: Mapping[str, object]
) -> list[ExpectationValidationResult]:
    engine = SqlAlchemyExecutionEngine(engine=engine_on(database.connection), create_temp_table=False)
    # Great Expectations chooses its SQL for patterns and types by this module.
    engine.dialect_module = postgresql
    batch = Batch(data=SqlAlchemyBatchData(engine, table_name=table))  # type: ignore[arg-type]
    return QuietValidator(engine, batches=[batch]).graph_validate(
        configurations, {"result_format": dict(result_format)}
    )


def _raise_if_broken(outcome: ExpectationValidationResult, file: Path) -> None:
    """An expectation that could not run says nothing about the data, whatever its severity."""
    info = outcome.exception_info
    for error in [info] if "raised_exception" in info else info.values():
        if error["raised_exception"]:
            assert outcome.expectation_config is not None
            cause = ERROR_WITHOUT_VALUES.search(error["exception_message"])
            advice = cause[0] if cause else "Check that its arguments suit the column's type."
            raise JobrecError(f"{file}: {outcome.expectation_config.type} could not run. {advice}")
