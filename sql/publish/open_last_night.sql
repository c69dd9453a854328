-- One job that was open on the newest night, and that no refresh has found closed.
select job_id from newest_jobs anti join known_closed using (job_id) where closed_at is null
