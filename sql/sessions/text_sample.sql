-- One row per text in a sample of the jobs posted by then. Keys are hashes, so the lowest are a fair sample.
select distinct text_key
from job_index
where text_key is not null and (posted_at is null or posted_at < getvariable('until'))
order by text_key
limit getvariable('sample_size')
