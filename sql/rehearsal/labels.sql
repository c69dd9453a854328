-- One row per user and hidden job that a list could have held, for a sample of the users whom the signals know.
with hidden as (
    select user_no, job_no from last_jobs where depth = getvariable('depth')
    union all
    select user_no, job_no
    from first_touches
    where first_at >= getvariable('until') and first_at < getvariable('until') + interval 7 days
), findable as (
    select * from hidden
    semi join listable using (job_no)
    where user_no in (select user_no from behaviour_combinations union select user_no from wishes)
), sampled as (
    select user_no from findable join user_index using (user_no)
    group by user_no, user_id
    order by hash(user_id), user_no
    limit getvariable('most_users')
)
select user_no, job_no from findable semi join sampled using (user_no)
