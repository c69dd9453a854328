-- One job that was open on the run date or has an event in the history window, without its description.
select job_id, title, company, posted_at, closed_at
from jobs
where closed_at is null or closed_at > getvariable('cutoff') or job_id in (select job_id from events)
order by job_id
