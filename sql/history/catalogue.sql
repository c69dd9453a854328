-- One row per job, in order. An undated job was always posted; an open one closes infinitely far ahead.
select
    coalesce(epoch(getvariable('until') - posted_at) / 86400, 'inf')::float as days_since_posted,
    coalesce(epoch(getvariable('until') - closed_at) / 86400, '-inf')::float as days_since_closed,
    coalesce(original_no, job_no) as original_no,
    coalesce(tag_no, -1) as company_no
from job_index
left join reposts using (job_no)
left join (from tags where attribute = 'company') on value = company
order by job_no
