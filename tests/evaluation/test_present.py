import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jobrec.errors import JobrecError
from jobrec.evaluation.following import read_following
from jobrec.evaluation.present import read_present

FORMS = {
    "plain.csv": "user_id,rank,job_id\nann,10,a\nann,2,b\nann,1,007\nother,1,a\n",
    "sheet.csv": "Our lists;;\r\n\r\nUser ID;Job ID;Score\r\nann;a;0,5\r\nann;007;10\r\n;;\r\nann;b;9,5\r\n",
    "from_zero_and_repeated.tsv": "user_id\trank\tjob_id\nann\t0\t007\nann\t1\tb\nann\t2\t007\nann\t3\ta\nnull\t0\ta\n",
    "dated.csv": "run_date,user_id,rank,job_id\n2026-01-31,ann,1,c\n2026-02-02,ann,1,c\n"
    "2026-02-01,ann,1,007\n2026-02-01,ann,2,b\n2026-02-01,ann,3,a\n",
    "lines.jsonl.gz": "".join(f'{{"userId":"ann","jobId":"{j}","rank":{n}}}\n' for n, j in enumerate(["007", *"ba"])),
    "typed.parquet": {"user_id": ["ann"] * 3, "job_id": ["a", "b", "007"], "score": [-1.0, 1e-9, 0.3]},
}
FAULTS = {
    "user_id,rank\nann,1\n": "no column job_id. It needs the columns",
    "user_id,job_id\nann,a\n": "no number as rank or score: 1, first at row 2",
    "user_id,job_id,rank\nann,a,1\nann,b,second\n": "no number as rank or score: 1, first at row 3",
    'user_id,job_id,score\nann,a,"1,200"\nann,b,950\n': "no number as rank or score: 1",
    "user_id,job_id,rank\nANN,a,1\n": "none of the 1 users",
    "user_id,job_id,rank\n": "none of the 1 users",
    "user_id,job_id,rank,run_date\nann,a,1,2026-02-02\n": "none of the 1 users .* or an earlier date",
    "user_id,job_id,rank,run_date\nann,a,1,01/02/2026\n": "the day or the month first. It needs",
    "user_id,job_id,rank\nann,job-a,1\n": "none of its 1 jobs is open",
}


@pytest.fixture
def read(night_before):
    night = night_before(["ann,b,view,2026-02-02 10:00"], "timezone=Asia/Tokyo")
    following = read_following(night, 7)
    return lambda file: read_present(night, file, following)


def test_every_form_gives_the_same_lists(read, tmp_path):
    for name, content in FORMS.items():
        file = tmp_path / name
        if isinstance(content, dict):
            pq.write_table(pa.table(content), file)
        else:
            file.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
        expected = {"list_id": ["ann"] * 3, "rank": [1, 2, 3], "job_id": ["007", "b", "a"]}
        assert read(file).sort_by("rank").to_pydict() == expected, name


def test_a_file_that_would_score_wrongly_is_refused(read, tmp_path):
    file = tmp_path / "lists.csv"
    with pytest.raises(JobrecError, match="there is no file"):
        read(file)
    for content, message in FAULTS.items():
        file.write_text(content)
        with pytest.raises(JobrecError, match=message):
            read(file)
