-- One row per job that is open at the start of the run date. A new job has no event yet.
select job_id, job_id not in (select job_id from earlier_touches) as new_job from jobs where closed_at is null
