-- One job in a user's top on this night or on the published night before it.
create or replace macro list_changes(night := null, top := 10) as table
with places as (
    select user_id, job_id, rank, null::integer as previous_rank
    from internal.pointer(), recommendations
    where run_date = internal.chosen(nights, night) and rank <= top

    union all

    select user_id, job_id, null, rank
    from internal.pointer(), recommendations
    where rank <= top and run_date = coalesce(
        internal.previous(nights, night),
        error(concat('No night is published before ', internal.chosen(nights, night), ', so there is none to compare.'))
    )
), paired as (
    select user_id, job_id, min(rank) as rank, min(previous_rank) as previous_rank from places group by all
)
select
    internal.chosen(nights, night) as run_date,
    internal.previous(nights, night) as previous_date,
    paired.*,
    case
        when previous_rank is null then 'added'
        when rank is null then 'dropped'
        when rank <> previous_rank then 'moved'
        else 'same'
    end as change
from internal.pointer(), paired
