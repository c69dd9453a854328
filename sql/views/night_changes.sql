-- One row: how far a night's lists are from those of the published night before it.
create or replace macro night_changes(night := null, top := 10) as table
with changes as materialized (
    from list_changes(night := night, top := top)
), by_user as (
    select
        count(rank) as places,
        count(previous_rank) as previous_places,
        count(rank + previous_rank) as kept,
        bool_or(change <> 'same') as changed
    from changes
    group by user_id
), by_job as (
    select count(rank) as places, count(previous_rank) as previous_places from changes group by job_id
)
select
    (select any_value(run_date) from changes) as run_date,
    (select any_value(previous_date) from changes) as previous_date,
    count(*) filter (places > 0) as users,
    count(*) filter (previous_places = 0) as users_added,
    count(*) filter (places = 0) as users_dropped,
    count(*) filter (places > 0 and previous_places > 0 and changed) as lists_changed,
    sum(kept) / sum(places) filter (previous_places > 0) as share_kept,
    (select count(*) from by_job where previous_places = 0) as jobs_added,
    (select count(*) from by_job where places = 0) as jobs_dropped
from by_user
