-- One row per session and text in it.
select distinct session, text_key from session_jobs join job_index using (job_no) where text_key is not null
