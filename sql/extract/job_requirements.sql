-- One requirement.
select distinct job_id, lower(trim(attribute)) as attribute, lower(trim(value)) as value from raw_job_requirements
