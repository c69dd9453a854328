-- One row per user and job, with when they first showed interest in it. These are what a rehearsal may hide.
select
    user_no,
    job_no,
    min(occurred_at) as first_at,
    row_number() over (partition by user_no order by first_at desc, hash(user_no, job_no))::integer as depth,
    count(*) over (partition by user_no)::integer as touched_jobs,
    min(first_at) over (partition by user_no) as user_since
from sessions
anti join crawlers using (user_no)
where event_type <> 'dismiss'
group by user_no, job_no
