-- One job. Of several rows, the newest posting counts, then one that is closed, then the one with more text.
select job_id, title, description, company, posted_at, closed_at
from job_rows
anti join repeated_jobs using (job_id)

union all

select job_id, title, description, company, posted_at, closed_at
from job_rows
semi join repeated_jobs using (job_id)
qualify row_number() over (
    partition by job_id
    order by
        posted_at desc nulls last, closed_at desc nulls last, length(concat(title, description, company)) desc,
        title, description, company
) = 1
