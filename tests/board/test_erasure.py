from datetime import date

import pyarrow.parquet as pq

from jobrec.layout import Output
from jobrec.ledger import Ledger
from tests.board.boards import EVENTS, views


def everything_under(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return str([pq.ParquetFile(f).read().to_pylist() if f.suffix == ".parquet" else f.read_bytes() for f in files])


def test_an_erased_user_and_their_linked_ids_are_in_no_file(board):
    rows = [
        "gone-user,1,view,2026-03-15",
        "gone-cookie,2,view,2026-03-15",
        "gone-late-cookie,2,view,2026-03-15",
        "gone-user,1,teleport,2026-03-15",
        "gone-user,1,view,2026-03-25",
        "gone-user,1",
        "ann,1,view,2026-03-15gone-user,1,view,2026-03-15",
        "1,view,gone-cookie,2026-03-15",
        "bob,1,teleport,2026-03-15",
    ]
    board.write(
        {
            "events.csv": EVENTS + views(200) + "\n".join(rows),
            "events/more.jsonl": '{"user_id": "gone-user", "job_id": "1", "ev\n',
            "identities.csv": "anonymous_id,user_id,linked_at\ngone-cookie,gone-user,\ngone-cookie,bob,\n"
            "gone-late-cookie,gone-user,2026-03-30\n",
            "preferences.csv": "user_id,attribute,value\ngone-user,location,nara\n",
            "user_attributes.csv": "user_id,attribute,value\ngone-cookie,licence,b\n",
            "blocked_companies.csv": "user_id,company\ngone-user,acme\n",
        }
    )
    board.parse("events")
    assert "gone-user" in everything_under(board.output)
    Ledger(Output(board.output)).add(["gone-user"])

    night = board.extract(date(2026, 3, 18))

    assert "gone-" not in everything_under(board.output)
    assert {"ann", "bob"} < night.values("events", "user_id"), "sharing a browser erases nobody"
    assert [row[0] for row in night.rows("rejected", "user_id", "content") if row[1]] == ["bob"]
