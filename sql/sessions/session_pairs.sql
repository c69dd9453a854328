-- One row per pair of jobs that shared a session. A job pairs with the next five of its session,
-- so pairs grow in step with events however long a session is.
select
    least(earlier.job_no, later.job_no) as job_no,
    greatest(earlier.job_no, later.job_no) as other_no,
    count(*)::integer as sessions
from (select session, job_no, unnest(range(place + 1, place + 6)) as place from session_jobs) as earlier
join session_jobs as later using (session, place)
group by all
