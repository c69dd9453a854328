-- One user with over `most_events` events in the history window, and the time up to which theirs count as old.
with suspects as (
    select user_id from log where occurred_at >= window_start() group by user_id
    having count(*) > getvariable('most_events')
),

ranked as (
    select user_id, occurred_at, row_number() over (partition by user_id order by occurred_at desc) as place
    from (select distinct * from log semi join suspects using (user_id) where occurred_at >= window_start())
)

select user_id, max(occurred_at) as old_until, count(*) as events
from ranked
where place > getvariable('most_events')
group by user_id
