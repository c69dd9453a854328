"""Keeps erased users out of everything that is written from a board's rows."""

import hashlib
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from jobrec.board.cleaning import NULL
from jobrec.board.parser import MALFORMED
from jobrec.board.tables import Table
from jobrec.database import Database
from jobrec.ledger import Ledger
from jobrec.schemas import TEXT


class Erasure:
    def __init__(self, ledger: Ledger, database: Database) -> None:
        self._digests = ledger.digests()
        self._database = database
        self.newly_linked: set[str] = set()
        """Anonymous ids of erased accounts that the ledger does not hold yet."""
        ledger.attach(database)

    def __bool__(self) -> bool:
        return bool(self._digests)

    def follow(self, links: Iterable[pa.Table]) -> None:
        """An erased account takes its anonymous ids with it. The reverse would erase whoever shares a browser."""
        linked, accounts = [], []
        for rows in links:
            whole = pc.not_equal(rows["reason"], MALFORMED).fill_null(True)
            erased = rows["anonymous_id"].filter(pc.and_(self._is_erased(rows["user_id"]), whole))
            linked += erased.drop_null().chunks
            accounts.append(rows["user_id"].unique())
        ids = pa.chunked_array(linked, TEXT)
        ids = ids.filter(pc.invert(pc.or_(self._is_erased(ids), pc.is_in(ids, pa.chunked_array(accounts, TEXT)))))
        self.newly_linked.update(ids.to_pylist())

    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self._digests, sorted(self.newly_linked))).encode()).hexdigest()

    def apply(self, rows: pa.Table, table: Table) -> pa.Table:
        if not self or not table.personal:
            return rows
        for name in table.personal:
            rows = rows.filter(pc.invert(self._is_erased(rows[name])))
        # In a malformed row an id can be anywhere, even joined to its neighbour.
        malformed = pc.equal(rows["reason"], MALFORMED).fill_null(False)
        self._database.view("set_aside", pa.table({"content": pc.if_else(malformed, NULL, rows["content"])}))
        fields = self._database.query("extract/content_fields").to_arrow_table()
        tainted = fields["content"].filter(self._is_erased(fields["field"]))
        withheld = pc.or_(malformed, pc.is_in(rows["content"], tainted.combine_chunks()))
        for name in ("content", *table.personal):
            rows = rows.set_column(rows.column_names.index(name), name, pc.if_else(withheld, NULL, rows[name]))
        return rows

    def _is_erased(self, ids: pa.ChunkedArray) -> pa.ChunkedArray:
        self._database.view("ids", pa.table({"id": ids.unique()}))
        erased = self._database.query("extract/erased_ids").to_arrow_table()["id"].combine_chunks()
        return pc.is_in(ids, pa.concat_arrays([erased, pa.array(self.newly_linked, TEXT)]))
