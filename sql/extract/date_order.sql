-- One row: how many of the `parsed` times before the run date can be read only one way, and how many either way.
with times as (
    select starts.day_first, starts.month_first from parsed where reason is null
    union all
    select ends.day_first, ends.month_first from parsed
    where reason is null and coalesce(least(starts.certain, starts.day_first, starts.month_first) < getvariable('cutoff'), true)
)

select
    count(*) filter (month_first is null) as day_first,
    count(*) filter (day_first is null) as month_first,
    count(*) filter (day_first <> month_first) as either
from times
where least(day_first, month_first) < getvariable('cutoff')
