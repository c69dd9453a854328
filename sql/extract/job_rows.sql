-- One row of a job as it stood at the start of the run date. A job that left the table closed when its last day ended.
with dated as (
    select
        * exclude (last_seen) replace (known_end(if(listed, closed_at, least(closed_at, greatest(
            posted_at, timezone('UTC', timezone(getvariable('timezone'), (last_seen + 1)::timestamp))
        )))) as closed_at)
    from known_jobs
    where coalesce(posted_at < getvariable('cutoff'), true)
)

select * from dated
where
    listed
    or coalesce(closed_at >= window_start(), true)
    or job_id in (select job_id from touched_archive)
