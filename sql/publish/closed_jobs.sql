-- One job that was open on a published night and is not now.
select job_id from night_jobs anti join open_now using (job_id) where closed_at is null order by job_id
