-- One job that has left the board's table, and that someone who gets a list has touched.
select distinct job_id
from (select job_id from events union all select job_id from old_touches)
semi join (select job_id from known_jobs where not listed) using (job_id)
