-- One event.
select distinct user_id, job_id, event_type, occurred_at::timestamptz::timestamp as occurred_at, session_id from raw_events where occurred_at::timestamptz::timestamp < getvariable('cutoff') and occurred_at::timestamptz::timestamp >= getvariable('cutoff') - to_days(getvariable('history_days'))
