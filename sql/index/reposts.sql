-- One row per job that has twins: the same company, title, description and attributes under another id.
select job_no, min(job_no) over (partition by posting) as original_no
from job_index
where posting is not null
qualify count(*) over (partition by posting) > 1
