-- One attribute of a job, from its own columns or from the table of attributes.
with newest as (
    select job_id, columns('^attribute:')
    from job_rows
    left join repeated_jobs using (job_id)
    where newest is null or posted_at = newest
)

select job_id, attribute_name(name[length('attribute:') + 1:]) as attribute, unnest(each_value(cell)) as value
from newest unpivot (cell for name in (columns('^attribute:')))

union

select job_id, attribute, value from known_details semi join jobs using (job_id) where not requirement
