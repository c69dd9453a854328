-- One row per job that the night needs: open, touched, or closed lately enough to take part in a rehearsal.
-- Jobs are numbered in the order of their ids, so a tie by number is a tie by id.
with touched as (
    select job_id from events
    union
    select job_id from old_touches where applied
), attributes as (
    select job_id, sum(hash(attribute, value)) as fingerprint from job_attributes group by job_id
), needed as (
    select
        job_id,
        posted_at,
        -- A job that only the log knows was deleted from the board.
        if(jobs.job_id is null, getvariable('cutoff'), closed_at) as closed_at,
        jobs.job_id is not null as on_board,
        nullif(lower(trim(company)), '') as company,
        if(
            title <> '' and trim(company) <> '',
            md5_number(to_json([lower(trim(company)), lower(title), description, fingerprint::text])),
            null
        ) as posting
    from jobs
    full join touched using (job_id)
    left join attributes using (job_id)
    where closed_at is null or touched.job_id is not null
        or closed_at > getvariable('cutoff') - to_weeks(getvariable('rehearsal_weeks'))
)
select (row_number() over (order by job_id) - 1)::integer as job_no, needed.*, text_key
from needed
left join job_texts using (job_id)
order by job_no
