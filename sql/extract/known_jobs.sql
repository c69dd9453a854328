-- One row of a job that the board has now, or had on an earlier night. It was last in the table on `last_seen`.
with last_seen as (select job_id, max(last_seen) as last_seen from former_jobs group by job_id)

select listed_jobs.*, true as listed, greatest(last_seen, getvariable('seen_on')) as last_seen
from listed_jobs
left join last_seen using (job_id)

union all by name

select
    * replace (
        false as listed,
        -- The newest night goes by the table as it is now, even when it is run again.
        if(
            getvariable('seen_on') >= (select max(last_seen) from former_jobs),
            least(last_seen, getvariable('seen_on') - 1),
            last_seen
        ) as last_seen
    )
from former_jobs
anti join listed_jobs using (job_id)
