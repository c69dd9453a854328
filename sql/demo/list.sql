-- One of the first jobs on a user's newest list.
select rank, title, company, location, reason
from recommendations
join read_csv(getvariable('board') || '/jobs.csv') using (job_id)
where user_id = getvariable('user_id') and run_date = (select max(run_date) from runs)
order by rank
limit 10
