-- One row: how many of the newest events, a day's worth and at least 200, name a job that the board knows.
with newest as (select occurred_at from events order by occurred_at desc limit 200),

recent as (
    select job_id, count(*) as events
    from events
    where occurred_at >= (select least(min(occurred_at), max(occurred_at) - interval 1 day) from newest)
    group by job_id
),

listed as (select job_id from job_rows where listed),

unlisted as (select * from recent anti join listed using (job_id)),

-- `job-0123`, `JOB123` and `123` have one core.
cores as (
    select lower(job_id).regexp_replace('^\D*0*(\d)|(\d)\D*$', '\1\2', 'g') as core, job_id, events
    from (select job_id, events from unlisted union all select job_id, null from listed)
    -- The usual night need not look.
    where (select sum(events) from unlisted) > (select sum(events) from recent) / 4
),

lookalikes as (
    select
        sum(events) as events,
        min(job_id) filter (events is not null) as in_log,
        min(job_id) filter (events is null) as in_table
    from cores
    group by core
    having in_log is not null and in_table is not null
)

select
    (select coalesce(sum(events), 0)::bigint from recent) as events,
    (select coalesce(sum(events), 0)::bigint from recent semi join jobs using (job_id)) as known,
    (select coalesce(sum(events), 0)::bigint from recent semi join listed using (job_id)) as listed,
    coalesce(sum(lookalikes.events), 0)::bigint as lookalikes,
    min([in_log, in_table]) as example
from lookalikes
