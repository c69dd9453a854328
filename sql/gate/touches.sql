-- One job that a user has touched, once for each time.
select user_id, job_id from events
union all
select user_id, job_id from old_touches
