-- One attribute or requirement of a known job: the board's, or the archive's once the job has left the table.
with given as (
    select job_id, false as requirement, attribute, value from checked_job_attributes where reason is null
    union all
    select job_id, true, attribute, value from checked_job_requirements where reason is null
),

archived as (select * from former_details anti join listed_jobs using (job_id))

select job_id, requirement, attribute_name(attribute) as attribute, unnest(each_value(value)) as value
from given
semi join listed_jobs using (job_id)

union all

select job_id, requirement, attribute, value from archived
