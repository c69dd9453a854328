-- One row: how the log covers the following days.
with pauses as (
    select
        occurred_at,
        occurred_at - lag(occurred_at, 1, getvariable('since')) over (order by occurred_at) as pause,
        timezone(getvariable('timezone'), timezone('UTC', occurred_at)) as local_time
    from events
    where occurred_at >= getvariable('since')
)
select
    max(local_time) as last_event,
    count(distinct local_time::date) as days_with_events,
    getvariable('cutoff') - max(occurred_at) > max(pause) as ends_in_silence
from pauses
