-- One job id that has several rows, and the newest posting among them.
select job_id, count(*) - 1 as extra_rows, max(posted_at) as newest from job_rows group by job_id having count(*) > 1
