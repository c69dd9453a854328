-- One row per job with a title or a description, with what the encoder reads and a hash of that.
with attributes as (
    select job_id, left(string_agg(value, ', ' order by attribute, value), 200) as summary
    from job_attributes
    group by job_id
)
select
    job_id,
    -- The title and the attributes come first, so that they survive the encoder's window.
    concat_ws('. ', title, summary, company, left(description, 4000)) as text,
    md5_number_lower(text) as text_key
from jobs
left join attributes using (job_id)
where concat(title, description) <> ''
