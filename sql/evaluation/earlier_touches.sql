-- One row per event before the run date, or per user and job where it is older than the history window.
select user_id, job_id from events
union all
select user_id, job_id from old_touches
