-- One user and job.
select user_id, job_id, bool_or(event_type = 'apply') as applied from raw_events where occurred_at::timestamptz::timestamp < getvariable('cutoff') - to_days(getvariable('history_days')) group by all
