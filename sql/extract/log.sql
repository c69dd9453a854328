-- One usable row of the log before the run date, under its user's account. Repeats are still here.
select coalesce(account, user_id) as user_id, job_id, event_type, starts as occurred_at, session_id
from checked_events
left join accounts on user_id = anonymous_id
where reason is null and not later
