-- One row per event that the signals may know: all of them on the night itself, fewer in a rehearsal.
select *, event_type <> 'dismiss' and user_no not in (from crawlers) as teaches
from sessions
anti join (from last_jobs where depth <= getvariable('depth')) using (user_no, job_no)
where occurred_at < getvariable('until')
