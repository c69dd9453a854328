-- One row: how evenly a night's places are spread over the open jobs.
create or replace macro exposure_spread(night := null, top := 10) as table
with ordered as (
    select *, row_number() over (order by places desc) as position, count(*) over () as jobs_open
    from exposure_by_job(night := night, top := top)
)
select
    run_date,
    count(*) as open_jobs,
    count(best_rank) as listed_jobs,
    count(best_rank) / count(*) as coverage,
    sum(places) filter (position <= ceil(jobs_open / 100)) / sum(places) as share_of_top_1_percent,
    sum(places) filter (position <= ceil(jobs_open / 10)) / sum(places) as share_of_top_10_percent,
    sum(places * (jobs_open + 1 - 2 * position)) / sum(places) / count(*) as gini
from ordered
group by run_date
