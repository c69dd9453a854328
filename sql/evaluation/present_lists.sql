-- One row per job in the present list of a user who is scored: their newest list that is not dated after the run date.
with newest as (
    select user_id, job_id, place
    from present_rows
    semi join answers using (user_id)
    where reason is null and coalesce(run_date <= getvariable('run_date'), true)
    qualify run_date is not distinct from max(run_date) over (partition by user_id)
)
select
    user_id as list_id,
    (row_number() over (partition by user_id order by min(place), job_id))::integer as rank,
    job_id
from newest
group by user_id, job_id
