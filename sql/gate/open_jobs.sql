-- One job that is open at the start of the run date.
select job_id
from jobs
where coalesce(posted_at <= getvariable('cutoff'), true) and coalesce(closed_at > getvariable('cutoff'), true)
