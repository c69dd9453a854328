-- One attribute of a job.
select distinct job_id, lower(trim(attribute)) as attribute, lower(trim(value)) as value from (select job_id, attribute, value from raw_job_attributes union all select job_id, attribute, value from raw_jobs unpivot (value for attribute in (location, occupation, industry, employment_type))) semi join jobs using (job_id)
