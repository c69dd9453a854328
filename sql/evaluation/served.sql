-- One row per job among the first k that a user would have been shown. Rows of `lists` without a list_id are the default.
with asked as (
    select distinct user_id, list_id from answers
), heads as (
    select list_id, rank, job_id from lists where rank <= getvariable('k')
)
select user_id, list_id, rank, job_id from asked join heads using (list_id)
union all
select user_id, unlisted.list_id, rank, job_id
from (from asked anti join heads using (list_id)) as unlisted
cross join (from heads where list_id is null)
