-- One row per text in a sample of the jobs posted by then. Keys are hashes, so the lowest are a fair sample.
with texts as (
    select text_key, coalesce(posted_at < getvariable('until'), true) as posted from job_index where text_key is not null
)
select distinct text_key
from texts
where posted or not exists (from texts where posted)
order by text_key
limit getvariable('sample_size')
