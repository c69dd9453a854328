-- One row per attribute value. A company counts as one. The tags of an attribute have consecutive numbers.
with named as (
    select attribute, value from job_attributes semi join job_index using (job_id)
    union select 'company', company from job_index where company is not null
    union select attribute, value from preferences
    union select attribute, value from job_requirements
)
select
    (row_number() over (order by attribute, value) - 1)::integer as tag_no,
    (dense_rank() over (order by attribute) - 1)::integer as attribute_no,
    attribute,
    value
from named
order by tag_no
