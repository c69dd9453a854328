-- One day of the board's own calendar and one event type, with its events.
-- Every time zone is a whole number of quarter hours from UTC, so only those need converting.
select
    timezone(getvariable('timezone'), quarter at time zone 'UTC')::date as day,
    event_type,
    sum(events)::bigint as events
from (select time_bucket(interval 15 minutes, occurred_at) as quarter, event_type, count(*) as events from events group by all)
group by all
