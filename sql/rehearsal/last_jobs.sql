-- One row per job that a rehearsal on last jobs may hide: the last few of the most recent users.
-- Each user keeps an earlier job or a wish to be recognised by.
with hideable as (
    select user_no, job_no, first_at, depth
    from first_touches
    where depth <= getvariable('deepest')
        and first_at >= getvariable('sealed_at')
        and (depth < touched_jobs or user_no in (select user_no from wish_periods where valid_from is null))
), chosen as (
    select user_no from hideable where depth = 1 order by first_at desc, user_no limit getvariable('most_users')
)
select user_no, job_no, depth, first_at from hideable semi join chosen using (user_no)
