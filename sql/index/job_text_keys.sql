-- One row per job, in order, with the key of its text.
select coalesce(text_key, 0) as text_key, text_key is not null as has_text from job_index order by job_no
