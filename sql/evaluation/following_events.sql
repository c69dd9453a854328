-- One row per view, favorite or application of a person, not a crawler, from the start of the evaluated date.
select user_id, job_id, event_type, occurred_at, session
from sessions
anti join crawlers using (user_no)
join user_index using (user_no)
join job_index using (job_no)
where event_type <> 'dismiss' and occurred_at >= getvariable('since')
