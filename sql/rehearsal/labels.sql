-- One row per user and hidden job that the rehearsal should find.
select user_no, job_no from last_jobs where depth = getvariable('depth')
union all
select user_no, job_no
from first_touches
where first_at >= getvariable('until') and first_at < getvariable('until') + interval 7 days
