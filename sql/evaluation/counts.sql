-- One row: how many of the following days' pairs of user and job can be scored.
select
    count(*) filter (left_out is null) as findable,
    count(*) filter (left_out = 'not_open') as not_open,
    count(*) filter (left_out = 'seen') as seen,
    count(distinct user_id) filter (left_out is null) as users,
    (select count(*) from catalogue) as open_jobs,
    (select count(*) from catalogue where new_job) as new_jobs
from later_touches
