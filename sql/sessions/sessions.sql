-- One row per event, with the session that it belongs to.
with numbered as (
    select user_no, job_no, event_type, occurred_at, session_id
    from events
    join user_index using (user_id)
    join job_index using (job_id)
), spanning as (
    -- A visitor who signs in has two ids in one session. An id that more share is a per-user counter.
    select session_id
    from numbered
    where session_id is not null
    group by session_id
    having count(distinct user_no) = 2 and max(occurred_at) - min(occurred_at) < interval 12 hours
), pauses as (
    select
        *,
        occurred_at - lag(occurred_at) over (partition by user_no order by occurred_at) as pause
    from numbered
    where session_id is null
)
select
    user_no, job_no, event_type, occurred_at,
    hash(if(spanning.session_id is null, user_no, -1), session_id) as session
from numbered
left join spanning using (session_id)
where session_id is not null
union all
select
    user_no, job_no, event_type, occurred_at,
    hash(user_no, max(if(pause < interval 30 minutes, null, occurred_at)) over (partition by user_no order by occurred_at))
from pauses
