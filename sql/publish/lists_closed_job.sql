-- Whether the file `source` lists a closed job.
select exists (
    from (select unnest([*columns(getvariable('job_columns'))]) as job_id from source) semi join closed_jobs using (job_id)
) as found
