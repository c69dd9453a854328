-- The one user whom the demo shows: of those with a short history, the last to apply.
select user_id
from read_csv(getvariable('board') || '/events.csv')
group by user_id
order by count(*) between 8 and 16 desc, max(occurred_at) filter (event_type = 'apply') desc, user_id
limit 1
