import csv
import gzip
import io
import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jobrec.board import csv_reader, files
from jobrec.errors import JobrecError
from tests.board.boards import EVENTS, HEADER, views

EXPECTED = [
    ("ann", "1", "view", datetime(2026, 3, 10, 8)),
    ("ann", "2", "apply", datetime(2026, 3, 11, 9, 30)),
    ("bob", "1", "view", datetime(2026, 3, 12, 10)),
]
ROWS = EVENTS.removeprefix(HEADER)
RECORDS = list(csv.DictReader(io.StringIO(EVENTS)))
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TYPED = pa.table(
    {
        "User ID": pa.array(["ann", "ann", "bob"]).dictionary_encode(),
        "job_id": [1.0, 2.0, 1.0],
        "event_type": pa.array([b"view", b"apply", b"view"]),
        "occurred_at": pa.array([row[3].replace(tzinfo=UTC) for row in EXPECTED], pa.timestamp("ns", "Asia/Tokyo")),
    }
)


def events(board, *overrides):
    rows = board.parse("events", *overrides)
    assert [row["reason"] for row in rows] == [None] * len(rows)
    return sorted((row["user_id"], row["job_id"], row["event_type"], row["starts"]["certain"]) for row in rows)


def parquet_bytes(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


SPELLINGS = {
    "semicolons": {"events.csv": EVENTS.replace(",", ";")},
    "tabs": {"Events.TSV": EVENTS.replace(",", "\t")},
    "pipes": {"events.txt": EVENTS.replace(",", "|")},
    "windows": {"events.csv": "\ufeffsep=,\r\n" + EVENTS.replace("\n", "\r\n") + "\x1a"},
    "old mac": {"events.csv": EVENTS.replace("\n", "\r").rstrip()},
    "title rows": {"events.csv": "Export of events,,,\nuser_id: all\n\n" + EVENTS + ",,,\n \n\n"},
    "header words": {"events.csv": 'User ID, jobId ,"EVENT TYPE",Occurred-At\n' + ROWS},
    "padding": {"events.csv": EVENTS.replace(",", " , ").replace("view", "ＶＩＥＷ").replace(" 1 ", ' "1"')},
    "floats as ids": {"events.csv": EVENTS.replace(",1,", ",1.0,")},
    "padded rows": {"events.csv": HEADER + ROWS.replace("\n", ",\n")},
    "padded header": {"events.csv": HEADER.replace("\n", ",\n") + ROWS},
    "joined files": {"events.csv": EVENTS.replace("bob", "\ufeff" + HEADER + "bob")},
    "beside its workbook": {"events.csv": EVENTS, "events.xlsx": "PK", "events.old.csv": HEADER + views(1)},
    "gzip": {"events.csv.gz": EVENTS},
    "json lines": {"events.jsonl": "\n" + LINES.replace('"1"', "1").replace("user_id", "userId", 1) + " \n"},
    "json array": {"events.json.gz": json.dumps(RECORDS, indent=2)},
    "parquet": {"events.parquet": TYPED},
    "gzipped parquet": {"events.parquet.gz": gzip.compress(parquet_bytes(TYPED))},
    "spark": {
        "events.parquet/part-0.snappy.parquet": parquet_bytes(TYPED, use_deprecated_int96_timestamps=True),
        "events.parquet/_SUCCESS": "",
        "events.parquet/.part-0.snappy.parquet.crc": "x",
        "events.parquet/_temporary/part-1.parquet": "x",
    },
    "partitions": {
        "events/event_type=view/day=10/0.csv": "user_id,job_id,occurred_at\nann,1,2026-03-10T08:00:00Z\n",
        "events/event_type=apply/0.parquet": TYPED.drop_columns("event_type").slice(1, 1),
        "events/late.jsonl": json.dumps(RECORDS[2]),
        "events/quiet.csv": HEADER,
        "events/nothing.csv": "",
    },
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_of_a_table_reads_the_same(board, name):
    board.write({"events.csv": None}).write(SPELLINGS[name])
    assert events(board, "timezone=America/Los_Angeles") == EXPECTED


def test_the_mapping_gives_paths_columns_event_names_and_zone(board):
    toml = """
        [input.events]
        path = 'logs\\2026-*.dat'
        format = "CSV"
        encoding = "cp932"
        timezone = "Asia/Tokyo"
        date_format = "%y%m%d %H%M"
        columns = {user_id = "会員", job_id = "求人", event_type = "行動", occurred_at = "日時"}
        [input.event_names]
        "閲覧" = "view"
        "Apply Now" = "Apply"
    """
    log = "日時,行動,会員,求人\n260310 1700,閲覧,ann,1\n260311 1830,apply now,ann,2\n260312 1900,閲覧,bob,1\n"
    assert events(board.write({"jobrec.toml": toml, "logs/2026-03.dat": log.encode("cp932")})) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp932", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_only_when_named(board, encoding):
    board.write({"jobs.csv": ("job_id,title\n1," + ("Nurse" if "le" in encoding else "看護師")).encode(encoding)})
    with pytest.raises(JobrecError, match=r"jobs\.csv.*Set encoding under \[input\.jobs\]"):
        board.parse("jobs")
    assert board.parse("jobs", f"input.encoding={encoding}")[0]["title"] in ("看護師", "Nurse")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("events.csv.gz", gzip.compress((HEADER + views(500)).encode())[:-40]),
        ("events.jsonl.gz", gzip.compress(LINES.encode())[:-4]),
        ("events.csv.gz", b""),
        ("events.parquet", parquet_bytes(TYPED)[:-30]),
        ("events.json", json.dumps(RECORDS)[:-9]),
    ],
    ids=["csv", "json lines", "no bytes", "parquet", "array"],
)
def test_a_cut_off_file_is_named(board, name, content):
    with pytest.raises(JobrecError, match=f"events from {name}: .*cut off"):
        board.write({name: content}).parse("events")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"events.csv": EVENTS.replace("job_id", "posting")}, r"no column job_id.*\[input.events.columns\]"),
        ({"events.csv": ROWS}, "is a header with the columns user_id, job_id"),
        ({"events.csv": "job_id," + EVENTS}, "2 columns named job_id"),
        ({"events.csv": EVENTS + 'cy,"1,view,2026-03-12\n' + views(3)}, "quote near row 5 is not closed"),
        ({"events.csv": EVENTS + f'"{views(3)}"{views(1)}'}, "quote near row 5 is not closed"),
        ({"events.csv": None, "events.xlsx": "PK"}, "not that of a CSV, JSON Lines or Parquet"),
        ({"events.csv": None}, "has no table events"),
        ({"jobrec.toml": "input.events.path = 'log/*.csv'"}, r"nothing matches log/\*.csv"),
        ({"jobrec.toml": "input.events.columns.userid = 'who'"}, "Did you mean user_id"),
        ({"jobrec.toml": "input.events.columns.session_id = 'visit'"}, "no column visit"),
        ({"jobrec.toml": "input.events.query = 'selct 1'"}, "query failed.*Parser Error"),
        ({"jobrec.toml": "input.date_format = '%d %Q %Y'"}, "date_format is not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(board, content, message):
    with pytest.raises(JobrecError, match=message):
        board.write(content).parse("events")


def test_quoted_text_survives_any_cut_into_chunks(board, monkeypatch):
    for module in (files, csv_reader):
        monkeypatch.setattr(module, "CHUNK_CHARACTERS", 150)
    draw = random.Random(0)
    texts = ["x" + "".join(draw.choices('ab,"\n', k=draw.randrange(40))) + "x" for _ in range(60)]
    sink = io.StringIO()
    csv.writer(sink).writerows([("job_id", "description"), *enumerate(texts)])
    rows = board.write({"jobs.csv": sink.getvalue()}).parse("jobs")
    expected = [(number + 2, str(number), " ".join(text.split())) for number, text in enumerate(texts)]
    assert [(row["position"], row["job_id"], row["description"]) for row in rows] == expected


def test_a_line_over_the_limit_is_refused(board):
    with pytest.raises(JobrecError, match="longer than the limit of 8,000,000"):
        board.write({"events.csv.gz": HEADER + "x" * 17_000_000}).parse("events")


def test_backslash_escapes(board):
    board.write({"jobs.csv": 'job_id,title\n1,"The \\"best\\", really"\n'})
    assert board.parse("jobs", "input.jobs.backslash_escapes=true")[0]["title"] == 'The "best", really'


def test_typed_columns_keep_their_meaning(board):
    jobs = {"job_id": [Decimal("9223372036854775807.00")], "posted_at": [date(2026, 3, 1)], "closed_at": [None]}
    [row] = board.write({"jobs.csv": None, "jobs.parquet": pa.table(jobs)}).parse("jobs", "timezone=Asia/Tokyo")
    assert (row["job_id"], row["starts"]["certain"]) == ("9223372036854775807", datetime(2026, 2, 28, 15))


def test_a_query_joins_files_from_the_board_wherever_jobrec_runs(board, tmp_path, monkeypatch):
    (tmp_path / "names.csv").write_text("name,account\nann,wrong\n")
    monkeypatch.chdir(tmp_path)
    board.write({"names.csv": "name,account\nann,a1\n"})
    query = "select e.* replace (account as user_id) from 'events.csv' e join 'names.csv' on name = user_id"
    assert [row[0] for row in events(board, f"input.events.query={query}")] == ["a1", "a1"]


def test_a_failed_query_does_not_quote_a_user(board):
    with pytest.raises(JobrecError, match="Conversion Error") as failure:
        board.parse("events", "input.events.query=select * replace (user_id::int as user_id) from 'events.csv'")
    assert "ann" not in str(failure.value).removeprefix("Cannot")


def test_a_link_to_nowhere_is_named(board):
    (board.folder / "preferences.csv").symlink_to("nowhere")
    with pytest.raises(JobrecError, match=r"preferences\.csv: No such file"):
        board.parse("preferences")


def test_a_mapped_key_that_json_spells_otherwise_is_refused(board):
    board.write({"jobs.csv": None, "jobs.jsonl": '{"job_id": "1", "expires_at": "2026-03-01"}\n'})
    with pytest.raises(JobrecError, match="no column expired_at, but has expires_at"):
        board.parse("jobs", "input.jobs.columns.closed_at=expired_at")


def test_a_dated_file_beside_a_plain_one_is_not_dropped_in_silence(board):
    with pytest.raises(JobrecError, match=r"events\.2026-03-01\.csv stands beside events\.csv"):
        board.write({"events.2026-03-01.csv": HEADER}).parse("events")
