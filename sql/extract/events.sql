-- One event of the history window.
select distinct user_id, job_id, event_type, occurred_at, session_id
from log
left join overactive_users using (user_id)
where occurred_at >= window_start() and coalesce(occurred_at > old_until, true)
