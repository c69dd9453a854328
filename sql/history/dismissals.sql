-- One row per user and job among the last ten that they dismissed and did not save or apply to afterwards.
select user_no, job_no
from known_events
where event_type <> 'view'
group by user_no, job_no
having arg_max(event_type, (occurred_at, event_type)) = 'dismiss'
qualify row_number() over (partition by user_no order by max(occurred_at) desc, job_no) <= 10
