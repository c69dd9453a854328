-- One of a few jobs, drawn by a hash of its id, with the jobs most like it.
with drawn as (
    select job_id from similar_jobs where rank = 1 order by hash(job_id), job_id limit 4
), pairs as materialized (
    select job_id, rank, similar_job_id from similar_jobs semi join drawn using (job_id) where rank <= 3
), named as (
    select job_id, {'title': left(coalesce(title, 'Job ' || job_id), 150), 'company': left(company, 80)} as job
    from jobs
    where job_id in (select unnest([job_id, similar_job_id]) from pairs)
)
select own.job, list(other.job order by rank) as alike
from pairs
join named as own using (job_id)
join named as other on other.job_id = similar_job_id
group by pairs.job_id, own.job
order by pairs.job_id
