"""Nights with something to say in every part of their report."""

import html
import re

import pyarrow as pa

from tests.publishing.nights import DAY, JOBS, SEEN, USERS, log_of, scored_night, write_stage

SCRIPT = "<script>document.title = 'ran'</script><img src=x> & \"quoted\""
JAPANESE = "看護師（夜勤なし）・東京都港区"
UNBROKEN = "Donaudampfschifffahrtsgesellschaftskapitän" * 3
REHEARSAL = {
    "ndcg": 0.412,
    "ndcg_error": 0.021,
    "trees": 60,
    "signal_ndcg": {"jme": 0.365, "sbert": None, "words": 0.295, "trend": 0.089},
    "weights": {"jme": 0.75, "trend": 0.25},
}
CHECK = {"table": "jobs", "column": "title", "description": "Titles are short.", "severity": "warning", "success": True}


def full_night(root, run_date=DAY, daily=(80,) * 21, **details):
    """As it stands before the gate."""
    texts = [SCRIPT, JAPANESE, UNBROKEN]
    jobs = [{"job_id": job, "title": texts[at % 3], "company": texts[at % 3]} for at, job in enumerate((*JOBS, SEEN))]
    rejected = pa.table({"user_id": USERS[:1], "content": [f"{USERS[0]},raw row"]})
    night = scored_night(
        root, run_date, jobs=jobs, events=log_of(run_date, daily), rejected=rejected, rehearse=REHEARSAL, **details
    )
    volumes = {
        "read": {"events": {"rows": 123_456_789, "rejected": 1234}},
        "rows": {"events": 120_000_000},
        "rejected": {"events": {"unknown event_type": 1234}},
    }
    write_stage(night, "extract", facts=volumes)
    write_stage(night, "validate", facts={"results": [CHECK, CHECK | {"success": False, "unexpected_count": 7}]})
    write_stage(night, "tune_sbert", facts={"transformer": "nightly", "shards": 0, "losses": [1.0], "auc_base": 0.7})
    write_stage(night, "tune_head", facts={"losses": [0.9, None, 0.8], "auc_transformer": None, "auc_head": 0.8})
    write_stage(night, "train_jme", facts={"losses": [1.6, 1.2, 1.1], "held_out_quality": []})
    return night


def words_of(file):
    body = re.sub(r"<(style|svg).*?</\1>", "", file.read_text(encoding="utf-8"), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())
