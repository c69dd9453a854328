-- One job that opened after the first night looked at, with the first night that had it in the top of a list.
create or replace macro first_listings(since := null, top := 10) as table
with starts as (
    select run_date, timezone('UTC', timezone(json_extract_string(settings, 'timezone'), run_date::timestamp)) as began
    from runs
    where run_date >= coalesce(since::date, date '0001-01-01')
), listed as (
    select job_id, min(run_date) as first_listed
    from recommendations
    where run_date >= coalesce(since::date, date '0001-01-01') and rank <= top
    group by job_id
), new_jobs as (
    select
        job_id,
        arg_max(title, run_date) as title,
        arg_max(company, run_date) as company,
        min(posted_at) as posted_at,
        min(run_date) as first_open,
        first_listed,
        count(*) filter (first_listed is null or run_date < first_listed) as nights_unlisted
    from jobs
    left join listed using (job_id)
    where run_date >= coalesce(since::date, date '0001-01-01') and closed_at is null
    group by job_id, first_listed
)
select new_jobs.*, round(date_diff('minute', posted_at, began) / 60, 1) as hours_to_listing
from new_jobs
left join starts on run_date = first_listed
-- An older job may have been listed on a night that is not looked at.
where first_open > (select min(run_date) from starts)
    and (posted_at is null or posted_at >= (select min(began) from starts))
order by first_open, job_id
