-- One row per open job and place in which it was shown, by job. Users are numbered as in user_scores.
with users as (
    select user_id, row_number() over (order by user_id) - 1 as user_no from answers group by user_id
)
select dense_rank() over (order by job_id) as job_no, user_no, new_job
from served
join users using (user_id)
join catalogue using (job_id)
order by job_no
