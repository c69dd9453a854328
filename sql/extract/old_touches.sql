-- One job that a user touched before the history window. Users who will get no list are left out.
select user_id, job_id, bool_or(event_type = 'apply') as applied
from log
left join overactive_users using (user_id)
semi join (select user_id from events union all select user_id from preferences) using (user_id)
where occurred_at < window_start() or occurred_at <= old_until
group by user_id, job_id
