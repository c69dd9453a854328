-- One of a user's last events on a generated board, newest first.
select strftime(occurred_at, '%b %d %H:%M') as "when", event_type as did, title, location
from read_csv(getvariable('board') || '/events.csv')
join read_csv(getvariable('board') || '/jobs.csv') using (job_id)
where user_id = getvariable('user_id')
order by occurred_at desc
limit 10
