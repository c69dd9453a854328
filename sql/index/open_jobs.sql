-- One row per job that is open at the start of the run date.
select job_no from job_index where closed_at is null order by job_no
