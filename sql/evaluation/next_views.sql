-- One row per user, job that they viewed (the list_id) and other job that they viewed next in that session; a sample.
with steps as (
    select
        user_id,
        job_id as list_id,
        lead(job_id) over (partition by session order by occurred_at, hash(job_id)) as next_id
    from following_events
    where event_type = 'view'
)
select distinct user_id, list_id, next_id as job_id
from steps
where list_id <> next_id and list_id in (select job_id from catalogue) and next_id in (select job_id from catalogue)
order by hash(user_id), user_id, list_id, job_id
limit getvariable('most_users')
