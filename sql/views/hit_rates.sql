-- One published night, with how many of the users who then turned to a new job had one of those in their top.
create or replace macro hit_rates(days := 7, top := 10, since := null) as table
with past as (
    select run_date, greatest(run_date + days::integer - max(run_date) over (), 0) as days_to_come
    from runs
    where run_date >= coalesce(since::date, date '0001-01-01')
), touches as not materialized (
    select run_date as known_on, day, user_id, job_id
    from first_touches
    where run_date > coalesce(since::date, date '0001-01-01')
), sources as (
    -- The newest night that knows a day has the most of its late events.
    select day, max(known_on) as known_on from touches group by day
), following as (
    select run_date, day, known_on from past join sources on day >= run_date and day < run_date + days::integer
), touched as (
    select run_date, user_id, job_id from following join touches using (day, known_on)
), users as (
    select lists.run_date, lists.user_id, bool_or(touched.job_id is not null) as hit
    from (
        select run_date, user_id, job_id
        from recommendations
        semi join touched using (run_date, user_id)
        where run_date >= coalesce(since::date, date '0001-01-01') and rank <= top
    ) as lists
    left join touched using (run_date, user_id, job_id)
    group by all
), counted as (
    select run_date, count(*) as active_users, count(*) filter (hit) as users_with_hit from users group by run_date
), covered as (
    select run_date, days_to_come, count(day) as days_known, count(*) filter (known_on <= day + 3) as days_unsettled
    from past
    left join following using (run_date)
    group by run_date, days_to_come
)
select
    run_date,
    coalesce(counted.active_users, 0) as active_users,
    coalesce(counted.users_with_hit, 0) as users_with_hit,
    counted.users_with_hit / counted.active_users as hit_rate,
    days_known,
    days_known = days and days_unsettled = 0 as complete,
    case
        when days_known + days_to_come < days
            then concat('no events are known for ', days - days_known - days_to_come, ' of the ', days, ' days')
        when days_to_come > 0 then concat('waiting for ', days_to_come, ' of the ', days, ' days')
        when days_unsettled > 0 then 'late events may be missing'
    end as note
from covered
left join counted using (run_date)
order by run_date
