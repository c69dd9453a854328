"""The tables that pass between stages. Times are in UTC."""

import pyarrow as pa

TEXT = pa.string()
TIME = pa.timestamp("us")
BEHAVIOURS = ("view", "favorite", "apply")
EVENT_TYPES = (*BEHAVIOURS, "dismiss")

# What extract writes: the board as it stood at the start of the run date. Every table is there, if empty.
BOARD = {
    "events": pa.schema(
        {"user_id": TEXT, "job_id": TEXT, "event_type": TEXT, "occurred_at": TIME, "session_id": TEXT},
    ),
    # Events older than the history window teach nothing, but still keep their jobs off a user's list.
    "old_touches": pa.schema({"user_id": TEXT, "job_id": TEXT, "applied": pa.bool_()}),
    "jobs": pa.schema(
        {"job_id": TEXT, "title": TEXT, "description": TEXT, "company": TEXT, "posted_at": TIME, "closed_at": TIME},
    ),
    "job_attributes": pa.schema({"job_id": TEXT, "attribute": TEXT, "value": TEXT}),
    "preferences": pa.schema(
        {
            "user_id": TEXT,
            "attribute": TEXT,
            "value": TEXT,
            "valid_from": TIME,
            "valid_to": TIME,
            "required": pa.bool_(),
        },
    ),
    "job_requirements": pa.schema({"job_id": TEXT, "attribute": TEXT, "value": TEXT}),
    "user_attributes": pa.schema({"user_id": TEXT, "attribute": TEXT, "value": TEXT}),
    "blocked_companies": pa.schema({"user_id": TEXT, "company": TEXT}),
    "identities": pa.schema({"anonymous_id": TEXT, "user_id": TEXT}),
}

REASONS = ("similar_job", "viewed_together", "wish", "trending", "new_job", "history", "filler")
_RANKED = {"rank": pa.int32(), "job_id": TEXT, "score": pa.float32()}

# What score and job_lists write. Publishing adds `run_date`.
LISTS = {
    "recommendations": pa.schema(
        {
            "user_id": TEXT,
            **_RANKED,
            "reason": TEXT,
            "reason_job_id": TEXT,
            "reason_attribute": TEXT,
            "reason_value": TEXT,
        },
    ),
    "similar_jobs": pa.schema({"job_id": TEXT, "rank": pa.int32(), "similar_job_id": TEXT, "score": pa.float32()}),
    "default_list": pa.schema(_RANKED),
    "default_list_by_attribute": pa.schema({"attribute": TEXT, "value": TEXT, **_RANKED}),
}
