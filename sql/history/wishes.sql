-- One row per wish that holds at the time. One that was stated after a hidden job would give that job away.
with hidden as (
    select user_no, min(first_at) as hidden_since from last_jobs where depth <= getvariable('depth') group by user_no
)
select user_no, tag_no, bool_or(required) as required
from wish_periods
left join hidden using (user_no)
where coalesce(valid_from < coalesce(hidden_since, getvariable('until')), true)
    and coalesce(valid_to >= getvariable('until'), true)
group by user_no, tag_no
