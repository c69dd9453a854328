-- One row: the jobs that were open on the newest night, and how many of them the board's table no longer has.
select count(*) as open_jobs, count(*) filter (job_id not in (select job_id from board_rows)) as vanished
from newest_jobs
where closed_at is null
