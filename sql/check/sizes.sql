-- One row: the sizes that decide which signals have data, and what a night costs.
select
    (select count(*) from (select user_id from events union select user_id from preferences)) as users,
    (select count(distinct user_id) from preferences) as users_with_wishes,
    (select count(distinct job_id) from job_attributes) as jobs_with_attributes,
    (
        select count(*) from (
            select user_id from events where event_type <> 'dismiss' group by user_id having min(job_id) <> max(job_id)
        )
    ) as users_with_two_jobs,
    (
        select count(*) from events
        where event_type <> 'dismiss' and occurred_at >= getvariable('cutoff') - interval 7 day
    ) as events_of_last_week
