-- One company with an open job. As in the rules, letter case does not tell companies apart.
create or replace macro exposure_by_company(night := null, top := 10) as table
select
    run_date,
    min(nullif(trim(company), '')) as company,
    count(*) as open_jobs,
    count(best_rank) as listed_jobs,
    sum(places)::bigint as places,
    sum(places) / sum(sum(places)) over () as share,
    count(*) / sum(count(*)) over () as share_of_open_jobs
from exposure_by_job(night := night, top := top)
group by run_date, nullif(lower(trim(company)), '')
order by places desc, company
