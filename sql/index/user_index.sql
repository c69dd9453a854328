-- One row per user that the night reads, numbered in the order of their ids. The most recently active are kept.
with activity as (
    select user_id, max(active_at) as active_at
    from (
        select user_id, occurred_at as active_at from events
        union all
        select user_id, valid_from from preferences where valid_to is null
    )
    group by user_id
), recent as (
    select user_id, row_number() over (order by active_at desc nulls last, user_id) as recency
    from activity
    qualify recency <= greatest(getvariable('max_users'), getvariable('max_training_users'))
)
select
    (row_number() over (order by user_id) - 1)::integer as user_no,
    user_id,
    recency <= getvariable('max_users') as listed
from recent
order by user_no
