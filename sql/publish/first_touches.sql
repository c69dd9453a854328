-- One job that a user first viewed, saved or applied to in the last days, with that day in the board's time zone.
-- `day_starts` has the start of each of those days.
with recent as (
    select user_id, job_id, min(occurred_at) as first_at
    from events
    where occurred_at >= list_min(getvariable('day_starts')) and event_type <> 'dismiss'
    group by all
), earlier as (
    select user_id, job_id from events where occurred_at < list_min(getvariable('day_starts'))
    union all
    select user_id, job_id from old_touches
)
select
    user_id,
    job_id,
    getvariable('run_date') - 1 - len(list_filter(getvariable('day_starts'), lambda start: start > first_at))::integer as day
from recent
anti join earlier using (user_id, job_id)
order by day, user_id, job_id
