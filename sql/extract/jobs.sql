-- One job.
select job_id, title, description, company, posted_at::timestamptz::timestamp as posted_at, if(closed_at::timestamptz::timestamp < getvariable('cutoff'), closed_at::timestamptz::timestamp, null) as closed_at from raw_jobs where posted_at is null or posted_at::timestamptz::timestamp < getvariable('cutoff')
