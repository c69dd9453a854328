-- One row per session and job in it, numbered in the order in which they were opened.
select
    session,
    job_no,
    row_number() over (partition by session order by min(occurred_at), job_no)::integer as place
from known_events
where teaches
group by session, job_no
qualify count(*) over (partition by session) > 1
