import pytest

from jobrec.database import Database
from jobrec.errors import JobrecError
from jobrec.layout import Output
from jobrec.ledger import Ledger


def erased(output, *ids):
    with Database() as database:
        Ledger(output).attach(database)
        return [database.connection.execute("select is_erased(?::text)", [name]).fetchone()[0] for name in ids]


def test_nobody_is_erased_without_a_folder(tmp_path):
    assert erased(Output(tmp_path / "none"), "7", None) == [False, False]


def test_the_ledger_knows_exact_ids_and_only_grows(tmp_path):
    output = Output(tmp_path)
    Ledger(output).add(["007", "o'brien"])
    Ledger(output).add(["山田"])

    assert erased(output, "007", "o'brien", "山田", "7", None) == [True, True, True, False, False]


def test_two_folders_hash_one_id_differently(tmp_path_factory):
    ledgers = [Ledger(Output(tmp_path_factory.mktemp("out"))) for _ in range(2)]
    for ledger in ledgers:
        ledger.add(["someone"])

    assert ledgers[0].digests() != ledgers[1].digests()


def test_a_lost_key_stops_the_night(tmp_path):
    output = Output(tmp_path)
    Ledger(output).add(["someone"])
    (output.ledger / "key").unlink()

    with pytest.raises(JobrecError, match="Restore it"):
        erased(output, "someone")
    with pytest.raises(JobrecError, match="Restore it"):
        Ledger(output).add(["another"])
