-- One row of `source` that is about the job.
select * from source where job_id = getvariable('job_id')
