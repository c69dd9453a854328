-- One row per user and job that they touched in the following days, with why no list could have held it, if so.
with touched as (
    select user_id, job_id, bool_or(event_type = 'apply') as applied from following_events group by user_id, job_id
), again as (
    select user_id, job_id, true as seen from touched semi join earlier_touches using (user_id, job_id)
)
select
    user_id,
    job_id,
    applied,
    user_id not in (select user_id from earlier_touches) as new_user,
    new_job,
    case when new_job is null then 'not_open' when seen then 'seen' end as left_out
from touched
left join catalogue using (job_id)
left join again using (user_id, job_id)
