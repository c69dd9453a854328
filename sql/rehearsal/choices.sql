-- One row per possible rehearsal, with the users who have something to find in it and the share of history left.
with weeks as (
    select week, getvariable('cutoff') - to_weeks(week::integer) as until
    from range(1, getvariable('rehearsal_weeks') + 1) as weeks(week)
), by_week as (
    select
        (epoch_us(getvariable('cutoff')) - epoch_us(first_at) - 1) // (7 * 86400e6)::bigint + 1 as week,
        user_no, first_at, user_since, posted_at, closed_at, on_board
    from first_touches
    join job_index using (job_no)
)
select
    'weeks' as kind,
    week as step,
    count(distinct user_no) filter (
        user_since < until and on_board and coalesce(posted_at < until, true) and coalesce(closed_at >= until, true)
    ) as users,
    (select avg((first_at < until)::integer) from first_touches) as history_left
from weeks
left join by_week using (week)
where until >= getvariable('sealed_at')
group by week, until
union all
select
    'last_jobs',
    depth,
    count(*) filter (closed_at is null),
    1 - sum(count(*)) over (order by depth) / (select count(*) from first_touches)
from last_jobs
join job_index using (job_no)
group by depth
order by kind, step
