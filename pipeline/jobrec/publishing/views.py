"""The ways into the published files that follow current.json: the views of jobrec.duckdb, and the encoder's link."""

import glob
import hashlib
from pathlib import Path
from string import Template

from jobrec import durable
from jobrec.errors import UnavailableError
from jobrec.layout import Output
from jobrec.publishing.contents import PARTS
from jobrec.publishing.current import Current
from jobrec.publishing.revision import scratch
from jobrec.resources import SQL

# Clients of DuckDB 1.x cannot open the default format.
STORAGE = {"storage_compatibility_version": "v1.0.0"}
PUBLISHED = SQL / "publish" / "published_table.sql"


class ViewsBlockedError(UnavailableError):
    """The database has to be written, and someone has it open."""


def views_are_current(output: Output) -> bool:
    stamp = output.views_stamp
    return output.database.exists() and stamp.exists() and stamp.read_text(encoding="ascii") == _fingerprint(output)


def write_views(output: Output) -> None:
    """Define the views, and leave whatever else an analyst has saved in the database."""
    import duckdb

    if output.database.exists():
        try:
            _define(output, output.database)
        except (duckdb.IOException, duckdb.ConnectionException) as error:
            raise ViewsBlockedError(
                f"The views of {output.database} are out of date and cannot be written: {error}\n"
                "Close every connection to it, or delete it, and run `jobrec repair`."
            ) from None
    else:
        with scratch(output) as folder:
            _define(output, folder / output.database.name)
            # DuckDB would replay a deleted database's log on the new one.
            Path(f"{output.database}.wal").unlink(missing_ok=True)
            durable.put_in_place(folder / output.database.name, output.database)
    durable.write_text(output.views_stamp, _fingerprint(output))


def link_encoder(output: Output, current: Current) -> None:
    target = output.revisions / current.served / "encoder"
    if not target.is_dir():
        if output.encoder.is_symlink():
            output.encoder.unlink()
        return
    with scratch(output) as folder:
        (folder / "link").symlink_to(target.relative_to(output.root))
        (folder / "link").replace(output.encoder)


def _define(output: Output, database: Path) -> None:
    import duckdb

    def literal(text: str) -> str:
        return str(duckdb.ConstantExpression(text))

    # A stored view can take no parameter, so the paths go in as literals, quoted by DuckDB.
    template = Template(PUBLISHED.read_text(encoding="utf-8"))
    pointer = literal(glob.escape(str(output.current)))
    with duckdb.connect(database, config={**STORAGE}) as connection:
        connection.begin()
        for table in _tables():
            files = literal(f"{glob.escape(str(output.revisions))}/*/{table}.*parquet")
            connection.sql(template.substitute(pointer=pointer, files=files)).create_view(table)
        for file in _analyst_queries():
            connection.execute(Template(file.read_text(encoding="utf-8")).substitute(pointer=pointer))
        connection.commit()


def _tables() -> list[str]:
    return [part.name for part in PARTS.values() if part.view]


def _analyst_queries() -> list[Path]:
    """Each is a `create or replace` of a view or a macro over the published tables and the files before it."""
    return sorted((SQL / "views").glob("*.sql"))


def _fingerprint(output: Output) -> str:
    queries = [file.read_text(encoding="utf-8") for file in (PUBLISHED, *_analyst_queries())]
    return hashlib.sha256(repr((str(output.root), _tables(), queries)).encode()).hexdigest()
