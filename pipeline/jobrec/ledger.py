"""Remembers who was erased, without keeping their ids."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jobrec import durable
from jobrec.errors import JobrecError
from jobrec.layout import Output

if TYPE_CHECKING:
    from jobrec.database import Database


class Ledger:
    """Keyed hashes of erased ids. It only grows."""

    def __init__(self, output: Output) -> None:
        self._key_file = output.ledger / "key"
        self._digests_file = output.ledger / "erased.txt"

    def digests(self) -> list[str]:
        return self._digests_file.read_text(encoding="ascii").split() if self._digests_file.exists() else []

    def attach(self, database: "Database") -> None:
        """Define the macro `is_erased(id)`, which is false for a null id."""
        import pyarrow as pa

        digests = self.digests()
        if digests:
            database.view("erased_digests", pa.table({"digest": digests}))
            database.query("publish/is_erased", ledger_key=self._key())
        else:
            database.query("publish/nobody_is_erased")

    def add(self, ids: Iterable[str]) -> None:
        """The caller holds the output folder's lock."""
        if not self._key_file.exists() and not self.digests():
            self._key_file.parent.mkdir(exist_ok=True)
            durable.write_text(self._key_file, secrets.token_hex(16))
        key = self._key()
        added = {hashlib.sha256((key + name).encode()).hexdigest() for name in ids}
        durable.write_text(self._digests_file, "\n".join(sorted(added.union(self.digests()))))

    def _key(self) -> str:
        if not self._key_file.exists():
            raise JobrecError(f"{self._key_file} is missing, so erased users would return. Restore it from a backup.")
        return self._key_file.read_text(encoding="ascii").strip()
