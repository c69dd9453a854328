"""As much of a SQLAlchemy dialect as Great Expectations needs to query DuckDB, for which it has no source."""

from types import ModuleType
from typing import Any

import duckdb
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, registry
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import SQLCompiler

TYPES = {
    "VARCHAR": sa.VARCHAR,
    "BOOLEAN": sa.BOOLEAN,
    "INTEGER": sa.INTEGER,
    "BIGINT": sa.BIGINT,
    "FLOAT": sa.FLOAT,
    "DOUBLE": postgresql.DOUBLE_PRECISION,
    "DATE": sa.DATE,
    "TIMESTAMP": postgresql.TIMESTAMP,
}


class Compiler(SQLCompiler):
    def visit_custom_op_binary(self, element: Any, operator: Any, **kw: Any) -> str:
        """PostgreSQL's `~` searches a text, whereas DuckDB's must match all of it."""
        if operator.opstring not in ("~", "!~"):
            return super().visit_custom_op_binary(element, operator, **kw)
        found = sa.func.regexp_matches(element.left, element.right, type_=sa.Boolean)
        return self.process((found if operator.opstring == "~" else ~found).self_group(), **kw)


class DuckDBDialect(DefaultDialect):
    name = "duckdb"
    statement_compiler = Compiler
    supports_native_boolean = True
    supports_native_decimal = True
    supports_statement_cache = False

    @classmethod
    def import_dbapi(cls) -> ModuleType:
        return duckdb

    def do_rollback(self, dbapi_connection: Any) -> None:
        """Suites only read, and DuckDB refuses to roll back outside a transaction."""

    def get_columns(self, connection: sa.Connection, table_name: str, schema: str | None = None, **kw: Any) -> Any:
        relation = connection.connection.view(str(table_name))
        return [
            {"name": name, "type": TYPES.get(str(kind), sa.types.NullType)()}
            for name, kind in zip(relation.columns, relation.types, strict=True)
        ]


def engine_on(connection: duckdb.DuckDBPyConnection) -> sa.Engine:
    """One lasting connection, because Great Expectations fetches a result after it has returned the connection."""
    registry.register("jobrec_duckdb", __name__, DuckDBDialect.__name__)
    return sa.create_engine("jobrec_duckdb://", creator=connection.cursor, poolclass=sa.StaticPool)
