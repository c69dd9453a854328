-- One open job, with the lists that hold it in their top.
create or replace macro exposure_by_job(night := null, top := 10) as table
with listed as (
    select job_id, count(*) as places, min(rank) as best_rank
    from internal.pointer(), recommendations
    where run_date = internal.chosen(nights, night) and rank <= top
    group by job_id
)
select
    run_date,
    job_id,
    title,
    company,
    coalesce(listed.places, 0) as places,
    coalesce(listed.places, 0) / sum(listed.places) over () as share,
    best_rank
from internal.pointer()
cross join jobs
left join listed using (job_id)
where run_date = internal.chosen(nights, night) and closed_at is null
order by share desc, job_id
