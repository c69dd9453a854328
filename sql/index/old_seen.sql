-- One row per user and job that they touched before the history window.
select user_no, job_no, applied from old_touches join user_index using (user_id) join job_index using (job_id)
